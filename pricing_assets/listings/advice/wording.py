"""Advice in sentences that can be shown to an owner."""

import math
from typing import Any

import pandas as pd

from pricing_assets.listings.activity import is_active, is_bookable
from pricing_assets.listings.advice.tables import (
    BLOCKED,
    CHECK_LISTING,
    CONSIDER_LOWERING,
    CONSIDER_RAISING,
    DORMANT,
    HOLD,
    KEEP_PREMIUM,
    LEAST_GAP_PCT,
    LOWER,
    NO_PRICE,
    NOT_BOOKABLE,
    PACE_NIGHTS,
    PLACEHOLDER,
    RAISE,
    STRONG,
    UNKNOWN,
    WEAK,
)
from pricing_assets.listings.lets import is_monthly

_Row = Any  # a named tuple with the columns that `advise` returns
_SPOKEN_OF = [
    *("price", "recommended_price", "gap_pct", "price_percentile", "comparables_median_price"),
    *("expected_nights", "comparables_nights", "unavailable_pct", "comparables_unavailable_pct"),
    *("demand", "sells_out", "is_ahead", "is_behind", "is_short_term", "is_untried"),
    *("verdict", "availability_30"),
]


def money(amount: float) -> str:
    return f"{amount:,.0f}" if amount >= 20 or amount == 0 else f"{amount:.2f}"


def explanations(advised: pd.DataFrame) -> list[str]:
    """For each row from `advise`: where its price stands, how it sells, and what follows."""
    rows = advised[_SPOKEN_OF].assign(
        is_active=is_active(advised),
        is_bookable=is_bookable(advised),
        is_monthly=is_monthly(advised),
        is_unreviewed=advised["number_of_reviews"] == 0,
    )
    return [
        " ".join(filter(None, (_price(row), _demand(row), _conclusion(row))))
        for row in rows.itertuples()
    ]


def _standing(row: _Row) -> str:
    gap, recommended = row.gap_pct, money(row.recommended_price)
    if abs(gap) < 0.5 or money(row.price) == recommended:
        text = f"{money(row.price)} is the recommended price"
    else:
        side = "above" if gap > 0 else "below"
        text = f"{money(row.price)} is {abs(gap):,.0f}% {side} the recommended {recommended}"
    if abs(gap) >= LEAST_GAP_PCT:
        beyond = 50 - abs(row.price_percentile - 50)
        share = "under 1%" if beyond < 1 else f"about {beyond:.0f}%"
        extreme = "as much" if gap > 0 else "as little"
        text += f"; {share} of hosts ask {extreme} for such a place"
    return f"{text}.{_comparables_ask(row)}"


def _comparables_ask(row: _Row) -> str:
    median = row.comparables_median_price
    return "" if math.isnan(median) else f" Its comparables typically ask {money(median)}."


def _price(row: _Row) -> str:
    if row.verdict not in (PLACEHOLDER, NO_PRICE):
        return f"{'A' if row.is_untried else 'Its'} price of {_standing(row)}"
    fact = "It shows no price."
    if row.verdict == PLACEHOLDER:
        fact = f"Its price of {money(row.price)} is a placeholder that no guest pays."
    return f"{fact} The recommended price is {money(row.recommended_price)}.{_comparables_ask(row)}"


def _demand(row: _Row) -> str:
    if not row.is_bookable:
        return "Its calendar is closed."
    if row.is_untried:
        return "How it would sell at this price is not known."
    if row.demand == DORMANT:
        return "It has had no review for a year, so it is probably dormant."
    if row.demand == BLOCKED:
        return "Many of its nights are closed, but too few recent reviews show that they are sold."
    if row.demand != UNKNOWN:
        return _evidence(row)
    text = "There are too few reviews to show how well it sells."
    if row.is_monthly:
        text = "Reviews say little of a monthly let's demand, so its nights are a rough guess."
    elif row.is_unreviewed:
        text = "It has no review yet to show how well it sells."
    if row.is_behind or row.is_ahead:
        text += f" Its calendar is {'fuller' if row.is_ahead else 'emptier'} than theirs: "
        text += f"{_pace(row)} against their {row.comparables_unavailable_pct:.0f}%."
    return text


def _pace(row: _Row) -> str:
    return f"{row.unavailable_pct:.0f}% of its next {PACE_NIGHTS} nights are taken"


def _evidence(row: _Row) -> str:
    nights = f"it is on course for {row.expected_nights:.0f} nights a year"
    nights += f" against their {row.comparables_nights:.0f}"
    has_nights = not (row.is_monthly or math.isnan(row.expected_nights + row.comparables_nights))
    pace = _pace(row)
    if row.sells_out:
        if math.isnan(row.unavailable_pct) or row.availability_30 < 30 - 0.3 * row.unavailable_pct:
            pace = f"{30 - row.availability_30:.0f} of its next 30 nights are taken"
        return f"It is selling out: {pace}{f', and {nights}' * has_nights}."
    opening = {STRONG: "It sells better than they do", WEAK: "It sells worse than they do"}.get(
        row.demand, "It sells about as they do"
    )
    if math.isnan(row.unavailable_pct + row.comparables_unavailable_pct):
        return f"{opening}: {nights}."
    pace += f" against their {row.comparables_unavailable_pct:.0f}%"
    if row.is_behind and row.demand != WEAK:
        return f"It has sold well, but is falling behind: {nights}, yet {pace}."
    more_nights = row.expected_nights - row.comparables_nights
    fuller = row.unavailable_pct - row.comparables_unavailable_pct
    link = "while" if more_nights * fuller < 0 else "and"
    return f"{opening}: {nights}, {link} {pace}."


def _conclusion(row: _Row) -> str:
    changes = {
        RAISE: "Raise it",
        CONSIDER_RAISING: "Try a step up",
        CONSIDER_LOWERING: "Try a step down",
        LOWER: "Lower it",
    }
    if row.verdict in changes:
        return f"{changes[row.verdict]} towards {money(row.recommended_price)}{_break_even(row)}."
    if row.verdict == HOLD and not row.is_untried:
        return _why_hold(row)
    if row.verdict == KEEP_PREMIUM and row.is_behind and not row.sells_out:
        return "Guests have paid the premium, so keep it, but watch the open nights."
    return {
        KEEP_PREMIUM: "Guests pay the premium, so keep it.",
        CHECK_LISTING: "A low price is not enough: check its photos, rules and ratings.",
        PLACEHOLDER: "Set a real price, or close the calendar.",
        NOT_BOOKABLE: "The price matters only once it opens.",
    }.get(row.verdict, "")


def _why_hold(row: _Row) -> str:
    if abs(row.gap_pct) < LEAST_GAP_PCT:
        return "The price is in line" + (
            ", so check its photos, rules and ratings." if row.demand == WEAK else "."
        )
    if row.gap_pct < 0 and row.is_behind:
        return "Do not raise it until its calendar catches up."
    if row.gap_pct > 0 and row.demand == STRONG:
        return "Guests pay it, so keep it."
    return "That is too little reason to change it."


def _break_even(row: _Row) -> str:
    """The files cannot show how bookings answer to a price, but they show what has to happen."""
    change = row.expected_nights * row.gap_pct / 100
    if row.is_untried or not row.is_active or row.is_monthly or not abs(change) >= 2:
        return ""
    if change < 0:
        return f"; that price pays unless it loses {-change:.0f} nights a year"
    if row.is_short_term:
        return " for the open nights of the next two months"
    if row.expected_nights + change > 365:
        return "; the whole cut would not pay even with every night sold"
    text = f"; that price pays if it sells {change:.0f} more nights a year"
    if row.expected_nights + change > row.comparables_nights:
        text += ", which would take it past its comparables"
    return text
