"""Why each bid is what it is, in words."""

from typing import Any

import pandas as pd

from pricing_assets.conversion.bids.settings import BidSettings

_LIMITS = {
    "daily_budget": "the daily budget",
    "monthly_budget": "the monthly budget",
    "target_roas": "the return target",
    "current_spend": "today's spend",
}
_NOTHING_KNOWN = (
    "No bid: the metrics have no cost or revenue. Add them, or give a booking_value in the hotels "
    "file or the settings."
)


def explain(plan: pd.DataFrame, settings: BidSettings, limited_by: str | None) -> list[str]:
    """`plan` has the columns of bid_inputs.sql, bid_plan and bid_history, and `free_bid`.

    That is the bid without a budget or a return target.
    """
    limit = _LIMITS.get(limited_by or "")
    return [_reason(pair, settings, limit) for pair in plan.itertuples()]


def _money(amount: float) -> str:
    """Costs per click can be fractions of a cent."""
    return f"{amount:,.2f}" if amount >= 0.1 else f"{amount:.3f}"


def _reason(pair: Any, settings: BidSettings, limit: str | None) -> str:
    if pair.status == "fixed":
        return "Hold: fixed_bids keeps this bid as it is."
    if pair.status == "inactive":
        return f"Hold: it is not running; {'it is paused' if pair.is_paused else pair.caveat}."
    if pd.isna(pair.bid):
        return _NOTHING_KNOWN
    if pd.isna(pair.bid_change_pct):
        within = f" and meets {limit}" if limit else ""
        words = (
            f"A click is worth {_money(pair.click_value)}, and this bid leaves the most profit"
            f"{within}. The metrics have no cost, so spend is unknown and no budget applies."
        )
        return f"{words} Bid with caution: {pair.caveat}." if pair.caveat else words
    if pair.bid == 0:
        why = "it loses money" if pair.highest == 0 else f"there is no room for it within {limit}"
        return f"Pause: {_worth(pair)}. Even at the lowest bid allowed, {why}."
    facts = "; ".join(filter(None, [pair.caveat, _worth(pair)]))
    return " ".join([f"{_action(pair)}: {facts}.", *_causes(pair, settings, limit)])


def _action(pair: Any) -> str:
    change = pair.bid_change_pct
    size = f"{abs(change):.0f}%" if abs(change) >= 1 else f"{abs(change):.1g}%"
    if pd.isna(pair.current_bid):
        # The bid that stands may lie on either side, so this can be called no rise and no cut.
        side = "above" if change > 0 else "below"
        return f"Bid {size} {side} the price paid" if change else "Bid the price paid"
    action = f"{'Raise' if change > 0 else 'Lower'} {size}" if change else "Hold"
    if pair.is_paused:
        return f"{action} and resume" if change else "Resume"
    return action


def _worth(pair: Any) -> str:
    if pd.isna(pair.recent_cpc):
        return f"a click is worth {_money(pair.click_value)}, and the metrics have no cost"
    costs = f"{'costs' if pair.has_own_cpc else 'similar pairs pay'} {_money(pair.recent_cpc)}"
    if pd.isna(pair.click_value):
        return f"{pair.c2b_pct:.1f}% of clicks book, and a click {costs}"
    return f"a click is worth {_money(pair.click_value)} and {costs}"


def _causes(pair: Any, settings: BidSettings, limit: str | None) -> list[str]:
    """What keeps the bid from where its worth and its cost alone would put it."""
    causes, change = [], pair.bid_change_pct
    if limit and pair.bid < pair.free_bid:
        causes.append(f"There is no room for more within {limit}.")
    elif (
        change <= 0
        and pair.click_value * pair.caution > pair.recent_cpc
        and pair.bid < pair.highest
    ):
        causes.append(
            "Cheaper clicks leave more profit." if change else "More would cost too much."
        )
    if change < 0 and pair.caution < 0.9 and pd.notna(pair.click_value):
        causes.append(f"The bid allows for its being worth only {_money(pair.worth)}.")
    if settings.max_bid and pair.bid + settings.bid_step > settings.max_bid + 1e-9:
        causes.append("This is the highest bid allowed.")
    elif pair.bid - settings.bid_step < (settings.min_bid or settings.bid_step) - 1e-9:
        causes.append("This is the lowest bid allowed.")
    elif (
        change and abs(change) + 100 * settings.bid_step / pair.start > settings.max_bid_change_pct
    ):
        causes.append("This is the largest change allowed.")
    elif abs(pair.random_step_pct) >= 1 and pair.lowest < pair.bid < pair.highest:
        causes.append(
            f"It includes a random {pair.random_step_pct:+.0f}%, to measure the response."
        )
    return causes
