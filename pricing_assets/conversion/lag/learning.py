"""Learning the lag from days that were exported more than once: a chain ladder."""

import numpy as np
import pandas as pd

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.conversion.lag.settings import LARGEST_SHARE, LONGEST_LAG_DAYS

_CLICK_TOLERANCE = 0.2  # a day whose clicks changed by more was partial or wrong, not late
_ENOUGH_DAYS = 3  # to tell a one-off correction from the rule
_DEEPEST_FALL = -0.8  # of a day's bookings between two exports; keeps the logarithm finite
_NEGLIGIBLE = 0.005  # a day whose share is this close to 1 is complete


def learn_shares(totals: pd.DataFrame) -> Floats | None:
    """The share known at each age before a day is complete; None if no day was sent twice.

    `totals` has the rows of exported_totals.sql. Between two ages, the log of the growth in
    bookings is the sum of each age's own growth. Cancellations make that negative, and a share
    greater than 1.
    """
    steps = totals.join(totals.groupby("date").shift(-1).add_suffix("_later")).dropna()
    steps = steps[
        (steps["age_days"] < LONGEST_LAG_DAYS)
        & ((steps["n_clickouts_later"] / steps["n_clickouts"] - 1).abs() <= _CLICK_TOLERANCE)
    ]
    if steps.empty:
        return None
    ages, seen = np.arange(LONGEST_LAG_DAYS), []
    younger_change = np.inf if steps["age_days"].min() == 0 else 0.0
    for _, days in steps.groupby(["age_days", "age_days_later"]):
        before = days["n_bookings"].to_numpy()
        late = _without_corrections(before, days["n_bookings_later"].to_numpy() - before)
        growth = max(late.sum() / max(before.sum(), 1), _DEEPEST_FALL)
        if len(days) < _ENOUGH_DAYS:
            growth = np.clip(growth, -younger_change, younger_change)
        younger_change, weight = abs(growth), np.sqrt(before.sum() + 1)
        first, last = days[["age_days", "age_days_later"]].iloc[0]
        seen.append(((ages >= first) & (ages < last), np.log1p(growth), weight))
    growths = _growth_by_age(*map(np.array, zip(*seen, strict=True)))
    shares: Floats = np.exp(-np.cumsum(growths[::-1])[::-1]).round(4).clip(0.01, LARGEST_SHARE)
    return shares[: np.flatnonzero(np.abs(shares - 1) > _NEGLIGIBLE).max(initial=-1) + 1]


def _growth_by_age(spans: Floats, growths: Floats, weights: Floats) -> Floats:
    """Least squares. Each row of `spans` marks the ages over which one growth was seen.

    Exports can conflict, as when the first was saved days after it ended. An exact fit would then
    rise and fall by turns, so no age may change by more than some export across it has shown.
    """
    from scipy.optimize import lsq_linear  # slow to import, and many markets never get here

    across = spans * growths[:, None]
    lowest = across.min(axis=0, initial=0)
    # Later cancellations can hide a rise.
    highest = across.max(axis=0, initial=0) - np.append(lowest[1:], 0) + 1e-9
    # Where exports skip days, a light penalty puts the growth at the younger ages.
    penalty = 1e-4 * np.diag(2.0 ** (np.arange(len(lowest)) / 2))
    equations = np.vstack([penalty, weights[:, None] * spans])
    targets = np.append(np.zeros(len(lowest)), weights * growths)
    return np.asarray(lsq_linear(equations, targets, (lowest, highest), "bvls").x)


def _without_corrections(before: Floats, late: Floats) -> Floats:
    """Each day's late bookings, held to what chance allows around the median day's growth."""
    if len(before) < _ENOUGH_DAYS:
        return late
    usual = before * float(np.median(late / np.maximum(before, 1)))
    allowance = 3 * np.sqrt(np.abs(usual) + 1) + np.abs(usual) / 2
    is_correction = np.abs(late - usual) > allowance
    return late if is_correction.mean() > 1 / 3 else np.where(is_correction, usual, late)
