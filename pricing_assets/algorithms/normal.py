"""The width of every range that rests on a normal distribution."""

from statistics import NormalDist

Z_80 = NormalDist().inv_cdf(0.9)
"""Standard deviations to either side that hold 80%."""
