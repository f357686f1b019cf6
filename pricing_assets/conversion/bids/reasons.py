"""Why each bid is what it is, in words."""

from typing import Any

import pandas as pd

_LIMITS = {
    "daily_budget": "the daily budget",
    "target_roas": "the return target",
    "current_spend": "today's spend",
}
_CHEAPER = "Cheaper clicks leave more profit"
_NOTHING_KNOWN = (
    "No bid: the metrics have no cost or revenue. Add them, or give a booking_value in the hotels "
    "file or the settings."
)


def explain(plan: pd.DataFrame, max_change_pct: float, limited_by: str | None) -> list[str]:
    """`plan` has the columns of bid_inputs.sql and of bid_plan."""
    limit = _LIMITS.get(limited_by or "")
    return [_reason(pair, max_change_pct, limit) for pair in plan.itertuples()]


def _money(amount: float) -> str:
    """Costs per click can be fractions of a cent."""
    return f"{amount:,.2f}" if amount >= 0.1 else f"{amount:.3f}"


def _reason(pair: Any, max_change_pct: float, limit: str | None) -> str:
    if pd.isna(pair.bid):
        return _NOTHING_KNOWN
    caveat = pair.caveat
    if pd.isna(pair.recent_cpc):
        within = f" and meets {limit}" if limit else ""
        words = (
            f"A click is worth {_money(pair.click_value)}, and this bid leaves the most profit"
            f"{within}. The metrics have no cost, so spend is unknown and no budget applies."
        )
        return f"{words} Bid with caution: {caveat}." if caveat else words

    costs = f"{'costs' if pair.has_own_cpc else 'similar pairs pay'} {_money(pair.recent_cpc)}"
    if pd.isna(pair.click_value):
        worth = f"{pair.c2b_pct:.1f}% of clicks book, and a click {costs}"
    else:
        worth = f"a click is worth {_money(pair.click_value)} and {costs}"
    if pair.bid == 0:
        return f"Pause: {worth}. Even the lowest bids allowed would not keep to {limit}."
    change = pair.bid_change_pct
    action = f"{'Raise' if change > 0 else 'Lower'} {abs(change):.0f}%"
    is_at_limit = abs(change) > max_change_pct - 1e-3
    if abs(change) < 0.5:
        action = "Hold"
    elif is_at_limit:
        action += ", the most allowed"
    if caveat:
        is_discounted = pair.cautious_value < 0.9 * pair.click_value
        low = f" The bid allows for its being worth only {_money(pair.cautious_value)}."
        return f"{action}: {caveat}; {worth}.{low if is_discounted and change <= -0.5 else ''}"
    if limit and not is_at_limit:
        return f"{action}: {worth}. This is its best bid within {limit}."
    if change <= -0.5 and pair.click_value > pair.recent_cpc:
        why = f"There is no room for more within {limit}" if limit else _CHEAPER
        return f"{action}: {worth}. {why}."
    return f"{action}: {worth}."
