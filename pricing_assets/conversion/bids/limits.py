"""The range that each bid may take, and its random step."""

from hashlib import sha256

import numpy as np
import pandas as pd

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.algorithms.bidding import in_steps
from pricing_assets.conversion.bids.settings import BidSettings

# A random step is this share of the uncertainty of the best bid, up to a limit, in logs. In a
# simulated month, shares from 0 to 0.5 earn alike.
_STEP_SHARE, _LARGEST_STEP = 0.35, 0.1
_EDGING = 1.1
_PROBING = 0.25  # of its bid, what a pair keeps while it books nothing, so that a repair can show


def with_limits(pairs: pd.DataFrame, settings: BidSettings) -> pd.DataFrame:
    """Add `status`, `lowest`, `highest` and `random_step` to pairs that have a `start`.

    That is the current bid, else the price paid, else the best bid, from which any cut is allowed.
    """
    start, step = pairs["start"].to_numpy(), settings.bid_step
    floor = _up(np.array(settings.min_bid or step), step)
    ceiling = _down(np.array(settings.max_bid or np.inf), step)
    is_free = pairs["current_bid"].isna() & pairs["recent_cpc"].isna()
    # Without costs, each bid meets the return target by itself.
    most = np.fmin(2 * start, pairs["revenue"] / (settings.target_roas or np.nan))
    free = np.array([0 * start, _down(np.asarray(most), step)])
    lowest, highest = np.clip(np.where(is_free, free, _moves(pairs, settings)), floor, ceiling)

    is_fixed = _is_fixed(pairs, settings)
    is_left = is_fixed | pairs["is_inactive"]
    price = pairs["recent_cpc"] * (floor / start) ** pairs["price_elasticity"]
    loses_at_floor = (lowest <= floor) & (price > pairs["click_value"]) & ~pairs["has_alert"]
    lowest, highest = np.where(is_left, start, np.where(loses_at_floor, 0, [lowest, highest]))
    return pairs.assign(
        status=np.select([is_fixed, is_left], ["fixed", "inactive"], "active"),
        lowest=lowest,
        highest=highest,
        random_step=_random_steps(pairs) * (highest > lowest),
    )


def _moves(pairs: pd.DataFrame, settings: BidSettings) -> Floats:
    """The lowest and highest bids that the limit on change and the caveats allow."""
    start, step, change = pairs["start"].to_numpy(), settings.bid_step, settings.max_bid_change_pct
    # A bid of a few steps could never move if the limit did not allow a whole one.
    reach = np.maximum(start * change / 100, step * (pairs["current_bid"].notna() & (change > 0)))
    lowest = np.minimum(_up(start - reach, step), _down(start, step))

    # A caveat keeps a bid from rising, but only an alert keeps a plan from undoing its own cut.
    # Once plans are followed, a pair that merely lacks evidence may edge up to gather some.
    edging = np.maximum(start * _EDGING, start + step)
    cautious = np.where(pairs["is_advised"] & ~pairs["is_troubled"], edging, start)
    cautious = np.fmax(cautious, pairs["own_bid"].mask(pairs["has_alert"]))
    highest = np.minimum(start + reach, np.where(pairs["caveat"] == "", np.inf, cautious))
    highest = _down(np.fmin(highest, start * pairs["cpc_before_jump"] / pairs["recent_cpc"]), step)
    is_dead = pairs["lost_bookings_since"].notna()
    probing = _down(np.fmin(start, _PROBING * pairs["bid_before_loss"].fillna(0).to_numpy()), step)
    lowest = np.maximum(lowest, probing)
    return np.array([lowest, np.where(is_dead, lowest, np.maximum(highest, lowest))])


def _up(bids: Floats, step: float) -> Floats:
    return in_steps(bids + step * (0.5 - 1e-6), step)


def _down(bids: Floats, step: float) -> Floats:
    return in_steps(bids - step * (0.5 - 1e-6), step)


def _is_fixed(pairs: pd.DataFrame, settings: BidSettings) -> pd.Series:
    is_fixed = pd.Series(False, pairs.index)
    for ids in settings.fixed_bids:
        is_fixed |= (pairs[list(ids)] == [str(id_) for id_ in ids.values()]).all(axis=1)
    return is_fixed


def _random_steps(pairs: pd.DataFrame) -> Floats:
    """Up or down by a hash of the day and the pair, so that a plan can be made again.

    Without a current bid there is nothing to measure a step from. A bid that may not rise could
    only step down, and mostly has too few clicks to learn from.
    """
    known = pairs[pairs["current_bid"].notna() & (pairs["caveat"] == "")]
    names = known["forecast_date"].astype(str) + known["hotel_id"] + "\n" + known["advertiser_id"]
    signs = [1 if sha256(name.encode()).digest()[0] % 2 else -1 for name in names]
    e, f = known["elasticity"], known["price_elasticity"]
    size = (_STEP_SHARE * known["elasticity_sd"] * f / (e + f)).clip(upper=_LARGEST_STEP)
    return np.asarray((size * signs).reindex(pairs.index, fill_value=0))
