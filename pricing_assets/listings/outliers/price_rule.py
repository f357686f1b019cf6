"""The price rule: placeholders first, then limits for each room type."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.algorithms.geostat.neighbours import nearest
from pricing_assets.algorithms.geostat.tree import build_tree
from pricing_assets.algorithms.mad import Spread, double_mad
from pricing_assets.listings.geography.located import points_of
from pricing_assets.listings.outliers.settings import OutlierSettings
from pricing_assets.listings.outliers.tables import CHEAP, DEAR_AREA, EXPENSIVE, PLACEHOLDER

_TIED_MAD_SHARE = 0.05  # a MAD under this share of the median comes from ties, not from the market
_NINES = 10.0 ** np.arange(3, 13) - 1
_NINES_RATIO = 10  # 999 is a real price in many currencies, but hardly at ten times the median
_LOCAL_NEIGHBOURS = 25


@dataclass(frozen=True)
class PriceRule:
    limits: pd.DataFrame
    """A row of outlier_limits for each room type."""
    reasons: NDArray[np.str_]
    """Empty for a listing that is not flagged."""

    @property
    def is_removed(self) -> NDArray[np.bool_]:
        return ~np.isin(self.reasons, ("", DEAR_AREA))


def price_rule(listings: pd.DataFrame, settings: OutlierSettings) -> PriceRule:
    all_prices = listings["price"].to_numpy()
    # A price that someone really asks, so that at least its listing is no placeholder.
    city_median = float(np.quantile(all_prices, 0.5, method="lower"))
    reasons = np.full(len(listings), "", dtype=f"U{len(PLACEHOLDER)}")
    limits = []
    for room_type, rows in listings.groupby("room_type").indices.items():
        prices = all_prices[rows]
        # Judged against the whole city, as a room type can consist of placeholders.
        ratio = settings.outlier_placeholder_ratio
        is_placeholder = prices >= city_median * ratio
        is_placeholder |= prices * ratio <= min(city_median, np.median(prices))
        real = prices[~is_placeholder]
        measured = double_mad(real if len(real) else [city_median])
        spread = _trusted(measured, len(real), settings)
        lower, upper = spread.limits(settings.outlier_price_mads)
        is_placeholder |= _is_nines(prices, max(upper, _NINES_RATIO * spread.median))
        cases = [is_placeholder, prices <= lower, prices >= upper]
        reasons[rows] = np.select(cases, [PLACEHOLDER, CHEAP, EXPENSIVE], "")
        removed = np.count_nonzero(reasons[rows])
        limits.append(
            {
                "rule": "price",
                "segment": room_type,
                "n_listings": len(prices),
                **spread._asdict(),
                "is_mad_assumed": spread != measured,
                "lower_limit": lower,
                "upper_limit": upper,
                "n_flagged": removed,
                "n_removed": removed,
            }
        )
    return PriceRule(pd.DataFrame(limits), reasons)


def sparing_dear_areas(rule: PriceRule, listings: pd.DataFrame) -> PriceRule:
    """Keep the expensive listings that pass once their limit is raised to the local price level.

    That level is the median, over the nearest listings of other hosts, of price over the room
    type's median. `listings` are located.
    """
    limits, prices = rule.limits.set_index("segment"), listings["price"].to_numpy()
    medians, uppers = limits.loc[listings["room_type"], ["median", "upper_limit"]].to_numpy().T
    rows, real = np.flatnonzero(rule.reasons == EXPENSIVE), rule.reasons != PLACEHOLDER
    if not len(rows):
        return rule
    points, hosts = points_of(listings), listings["host"].to_numpy()
    count = min(_LOCAL_NEIGHBOURS, int(real.sum()))
    _, found = nearest(build_tree(points[real], hosts[real]), points[rows], count, hosts[rows])
    levels = np.median(np.append((prices / medians)[real], 1)[found], axis=1)  # -1: none is left
    reasons = rule.reasons.copy()
    reasons[rows[prices[rows] < levels * uppers[rows]]] = DEAR_AREA
    spared = listings["room_type"][reasons == DEAR_AREA].value_counts()
    n_removed = limits["n_removed"] - spared.reindex(limits.index, fill_value=0)
    return PriceRule(rule.limits.assign(n_removed=n_removed.to_numpy()), reasons)


def _trusted(spread: Spread, count: int, settings: OutlierSettings) -> Spread:
    low, high = (
        mad
        if count >= settings.outlier_least_listings and mad >= _TIED_MAD_SHARE * spread.median
        else settings.outlier_assumed_mad_share * spread.median
        for mad in (spread.mad_low, spread.mad_high)
    )
    return Spread(spread.median, low, high)


def _is_nines(prices: Floats, least: float) -> NDArray[np.bool_]:
    return np.isin(np.floor(prices), _NINES[least <= _NINES])
