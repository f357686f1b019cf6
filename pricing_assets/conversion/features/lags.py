"""The features that are plain arithmetic on a pair's earlier days."""

from itertools import combinations

import numpy as np

from pricing_assets.algorithms.arrays import Floats, Integers
from pricing_assets.algorithms.renumbering import Renumbering

LAG_DAYS = 3


class PairRecord:
    """Each pair's last days and its totals. A day that was not observed is unknown."""

    def __init__(self, n_pairs: int) -> None:
        self._recent: list[tuple[int, Floats]] = []  # a day, and rows of clicks and bookings
        self._totals = np.zeros((4, n_pairs))  # days with clicks, days booked, exposure, bookings

    def renumber(self, pairs: Renumbering) -> None:
        self._recent = [(day, pairs.of(figures)) for day, figures in self._recent]
        self._totals = pairs.of(self._totals)

    def observe(self, day: int, clicks: Floats, booked: Floats, known_share: float) -> None:
        """Count a day, from every pair's figures."""
        self._recent = [*self._recent, (day, np.array([clicks, booked / known_share]))][-LAG_DAYS:]
        self._totals += [clicks > 0, booked > 0, np.maximum(known_share * clicks, booked), booked]

    def features(self, day: int, pairs: Integers, market_c2b_pct: float) -> dict[str, Floats]:
        """The columns of lag_features that describe these pairs before a day."""
        clicks, booked = earlier = np.full((2, LAG_DAYS, len(pairs)), np.nan)
        for seen, figures in self._recent:
            if day - seen <= LAG_DAYS:
                earlier[:, day - seen - 1] = figures.take(pairs, axis=1)
        n_active, n_booked, exposure, bookings = self._totals.take(pairs, axis=1)
        return {
            **_lags("n_clickouts", clicks),
            **_lags("n_bookings", booked),
            **_lags("c2b_pct", _ratio(100 * booked, clicks)),
            "n_active_days": n_active,
            "probability_of_booking": _ratio(n_booked, n_active),
            "shrunk_c2b_pct": 100 * (bookings + 1) / (exposure + 100 / market_c2b_pct),
        }


def _lags(name: str, values: Floats) -> dict[str, Floats]:
    """`values` has a row for each earlier day, the latest first."""
    count = np.isfinite(values).sum(axis=0)
    # From differences, so that equal values have a spread of exactly zero.
    squares = np.nansum([np.square(one - other) for one, other in combinations(values, 2)], axis=0)
    return {
        f"{name}_lag_1d": values[0],
        f"{name}_lag_3d_mean": _ratio(np.nansum(values, axis=0), count),
        f"{name}_lag_3d_sd": np.sqrt(_ratio(squares, count * (count - 1))),
        f"{name}_lag_change": _ratio(values[0] - values[1], values[1]),
    }


def _ratio(top: Floats, bottom: Floats) -> Floats:
    return np.asarray(top / np.where(bottom == 0, np.nan, bottom))
