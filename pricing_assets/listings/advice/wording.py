"""Advice in sentences that can be shown to an owner."""

import math
from typing import Any

import pandas as pd

from pricing_assets.listings.advice.decision import GAP_SHARE, LEAST_STEP, SUSPECT_RATIO
from pricing_assets.listings.advice.tables import (
    BLOCKED,
    CHECK_LISTING,
    CONSIDER_LOWERING,
    CONSIDER_RAISING,
    DORMANT,
    KEEP_PREMIUM,
    LOWER,
    NO_PRICE,
    NOT_BOOKABLE,
    PACE_NIGHTS,
    PLACEHOLDER,
    RAISE,
    STRONG,
    USUAL,
    WEAK,
)
from pricing_assets.listings.attributes.activity import is_bookable
from pricing_assets.listings.attributes.lets import is_monthly

_Row = Any  # a named tuple with the columns that `advise` returns
_SPOKEN_OF = [
    *("price", "recommended_price", "gap_pct", "price_percentile", "comparables_median_price"),
    *("expected_nights", "comparables_nights", "unavailable_pct", "comparables_unavailable_pct"),
    *("demand", "sells_out", "is_behind", "reviews_tell", "is_untried"),
    *("availability_30", "availability_365"),
    *("verdict", "advised_price", "modelled_price", "host_base_price"),
]
_LIKELY_TO_REOPEN = 30  # expected nights that would look like a mistake beside a closed calendar
_MOVES = {
    RAISE: "Raise it",
    CONSIDER_RAISING: "Try a step up",
    CONSIDER_LOWERING: "Try a step down",
    LOWER: "Lower it",
}


def money(amount: float) -> str:
    return f"{amount:,.0f}" if amount >= 20 or amount == 0 else f"{amount:.2f}"


def explanations(advised: pd.DataFrame) -> list[str]:
    """For each row from `advise`: where its price stands, how it sells, and what follows."""
    rows = advised[_SPOKEN_OF].assign(
        is_bookable=is_bookable(advised),
        is_monthly=is_monthly(advised),
        is_unreviewed=advised["number_of_reviews"] == 0,
    )
    return [" ".join((_price(row), _demand(row), _conclusion(row))) for row in rows.itertuples()]


def _price(row: _Row) -> str:
    market, median = money(row.recommended_price), row.comparables_median_price
    if row.verdict == NO_PRICE:
        text = f"It shows no price. The market price is {market}"
    elif row.verdict == PLACEHOLDER:
        text = f"Its price of {money(row.price)} is a placeholder that no guest pays. "
        text += f"The market price is {market}"
    else:
        text = f"{'A' if row.is_untried else 'Its'} price of {money(row.price)} is {_standing(row)}"
    if math.isnan(median):
        return f"{text}."
    return f"{text}. Its comparables typically ask {money(median)}."


def _standing(row: _Row) -> str:
    gap, market = row.gap_pct, money(row.recommended_price)
    if abs(gap) < 0.5 or money(row.price) == market:
        return "the market price"
    text = f"{abs(gap):,.0f}% {'above' if gap > 0 else 'below'} the market price of {market}"
    if _is_in_line(row):
        return text
    beyond = 50 - abs(row.price_percentile - 50)
    share = "under 1%" if beyond < 1 else f"about {beyond:.0f}%"
    return f"{text}; {share} of hosts ask as {'much' if gap > 0 else 'little'} for such a place"


def _is_in_line(row: _Row) -> bool:
    return abs(_log_gap(row)) < LEAST_STEP / GAP_SHARE


def _log_gap(row: _Row) -> float:
    return math.log(row.price / max(row.recommended_price, 0.01))


def _demand(row: _Row) -> str:
    if not row.is_bookable:
        reopens = (
            " Listings with such a record often open again, so it is still expected to sell "
            f"{row.expected_nights:.0f} nights a year."
        )
        return f"Its calendar is closed.{reopens * (row.expected_nights >= _LIKELY_TO_REOPEN)}"
    if row.is_untried:
        return "How it would sell at this price is not known."
    if row.demand == DORMANT:
        return "It has had no review for a year, so it is probably dormant."
    if row.demand == BLOCKED:
        return f"Its closed nights may be blocked and not sold: {_fullest(row)}."
    if row.sells_out:
        return f"It is selling out: {', and '.join([_fullest(row), *_nights(row)])}."
    opening = {
        STRONG: "It sells better than they do",
        WEAK: "It sells worse than they do",
        USUAL: "On balance it sells about as they do",
    }.get(row.demand) or _why_unknown(row)
    evidence = "; ".join([*_nights(row), *_pace(row)])
    return f"{opening}: {evidence}." if evidence else f"{opening}."


def _why_unknown(row: _Row) -> str:
    if row.is_monthly:
        return "Reviews say little of a monthly let's demand"
    if row.is_unreviewed:
        return "It has no review yet to show how well it sells"
    return "Its record is too short or thin to show how well it sells"


def _nights(row: _Row) -> list[str]:
    text = f"it is on course for {row.expected_nights:.0f} nights a year"
    return [f"{text} against their {row.comparables_nights:.0f}"] * row.reviews_tell


def _pace(row: _Row) -> list[str]:
    theirs = row.comparables_unavailable_pct
    text = f"{row.unavailable_pct:.0f}% of its next {PACE_NIGHTS} nights are taken"
    return [f"{text} against their {theirs:.0f}%"] * (not math.isnan(row.unavailable_pct + theirs))


def _fullest(row: _Row) -> str:
    """The stretch of the calendar that has the largest share of its nights taken."""
    taken = {
        30: 30 - row.availability_30,
        PACE_NIGHTS: row.unavailable_pct / 100 * PACE_NIGHTS,
        365: (365 - row.availability_365) if row.demand == BLOCKED else math.nan,
    }
    _, days = max((round(n) / days, days) for days, n in taken.items() if not math.isnan(n))
    return f"{taken[days]:.0f} of its next {days} nights are taken"


def _conclusion(row: _Row) -> str:
    advised = money(row.advised_price)
    if not math.isnan(row.host_base_price):
        return f"Your base price of {advised} stands; the advice was {money(row.modelled_price)}."
    if row.advised_price != row.modelled_price:
        limit = "lowest" if row.advised_price > row.modelled_price else "highest"
        return (
            f"Your {limit} price of {advised} stands; the advice was {money(row.modelled_price)}."
        )
    if row.verdict in _MOVES:
        return f"{_MOVES[row.verdict]} to {advised}{_break_even(row)}."
    if row.verdict == CHECK_LISTING and abs(_log_gap(row)) >= math.log(SUSPECT_RATIO):
        return "A gap this wide is no guide to a price: check what the listing says and asks."
    return {
        KEEP_PREMIUM: "Guests pay the premium, so keep it.",
        CHECK_LISTING: "A low price is not enough: check its photos, rules and ratings.",
        PLACEHOLDER: f"Set a real price, such as {advised}, or close the calendar.",
        NO_PRICE: f"Start from {advised}.",
        NOT_BOOKABLE: "The price matters only once it opens.",
    }.get(row.verdict) or _why_hold(row)


def _why_hold(row: _Row) -> str:
    is_slow = row.demand in (WEAK, DORMANT)
    if _is_in_line(row):
        return f"The price is in line{', so check its photos, rules and ratings' * is_slow}."
    if row.gap_pct < 0 and (is_slow or row.is_behind):
        return "Do not raise it until its bookings catch up."
    return "That is too little reason to change it."


def _break_even(row: _Row) -> str:
    """The files cannot show how bookings answer to a price, but they show what has to happen."""
    change = row.expected_nights * (row.price / row.advised_price - 1)
    if row.is_untried or not row.reviews_tell or not abs(change) >= 2:
        return ""
    if change < 0:
        return f"; that pays unless it loses {-change:.0f} nights a year"
    return f"; that pays if it sells {change:.0f} more nights a year"
