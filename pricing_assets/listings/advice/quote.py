"""Advice for quoted places, on their own price or on one that the user wants judged."""

import pandas as pd

from pricing_assets.listings.advice.decision import advise
from pricing_assets.listings.advice.demand import OF_COMPARABLES
from pricing_assets.listings.advice.tables import HOST_PRICES, STRONG, WEAK
from pricing_assets.listings.advice.wording import explanations, money
from pricing_assets.warehouse.reader import Reader, sql_beside

ADVICE = (
    *("price", "position", "gap_pct", "price_percentile", "comparables_median_price", "demand"),
    *("verdict", "money_at_stake", "explanation", "advised_price"),
)
_SAME_PRICE_SHARE = 0.05  # a convention
_BOOKED = f"""
    SELECT
        listing_id, availability_30, availability_60, availability_365, has_availability,
        last_review, number_of_reviews_ltm
    FROM ({sql_beside(__file__, "booked_listings")})
    WHERE listing_id IN (SELECT listing_id FROM units)
"""


def advise_quotes(
    places: pd.DataFrame,
    comparables: pd.DataFrame,
    new_price: float | None,
    tables: Reader,
) -> pd.DataFrame:
    """Add ADVICE to the arguments of `advise`. A `new_price` is judged for the last place.

    The places are one listing and its what-ifs. Its host's settings and books are looked up in
    `tables`.
    """
    places = places.assign(**_host_prices(tables, places))
    if tables.rows("FROM units WHERE listing_id IS NOT NULL LIMIT 1"):
        books = tables.frame(_BOOKED).set_index("listing_id")
        comparables = _with_books(comparables, "comparable_id", books.filter(OF_COMPARABLES))
        booked = _with_books(places, "listing_id", books)
        changed = [name for name in books if places[name].nunique(dropna=False) > 1]
        booked.loc[places.index[1:], changed] = places[changed][1:]  # a what-if beats the books
        places = booked
    advised = advise(places.assign(is_untried=False), comparables)
    today = advised.iloc[-1]
    if new_price is None or new_price == today["price"]:
        return advised.assign(explanation=explanations(advised))

    is_last = places.index == places.index[-1]
    repriced = places.assign(
        price=places["price"].mask(is_last, new_price).astype(float),
        is_placeholder=places["is_placeholder"] & ~is_last,
        host_base_price=places["host_base_price"].mask(is_last),
        is_untried=is_last & (not _demand_carries_over(today, new_price)),
    )
    advised = advise(repriced, comparables)
    texts = explanations(advised)
    texts[-1] += _nights_needed(today, new_price)
    return advised.assign(explanation=texts)


def _with_books(rows: pd.DataFrame, key: str, books: pd.DataFrame) -> pd.DataFrame:
    """The listings as price_recommendations sees them. `books` is indexed by their `key`."""
    is_known = rows[key].isin(books.index).to_numpy()
    known = books.reindex(rows[key]).set_axis(rows.index)
    return rows.assign(**{name: known[name].where(is_known, rows[name]) for name in books.columns})


def _host_prices(tables: Reader, places: pd.DataFrame) -> pd.Series:
    select = f"SELECT {', '.join(HOST_PRICES)} FROM price_recommendations WHERE listing_id = $id"
    found = tables.rows(select, id=str(places["listing_id"].iloc[0]))
    return pd.Series(found[0] if found else None, list(HOST_PRICES), float)


def _demand_carries_over(today: pd.Series, new_price: float) -> bool:
    """What sells well would do so for less, and what sells badly would not do better for more."""
    if pd.isna(today["position"]):
        return False
    change = new_price / today["price"] - 1
    if abs(change) <= _SAME_PRICE_SHARE:
        return True
    if change > 0:
        return bool(today["demand"] == WEAK)
    return bool(today["demand"] == STRONG)


def _nights_needed(today: pd.Series, new_price: float) -> str:
    nights = today["expected_nights"]
    if pd.isna(today["position"]) or not nights >= 2:
        return ""
    needed = max(1, round(nights * today["price"] / new_price))
    amount = f"{needed} night{'s' * (needed > 1)} a year"
    return (
        f" To earn what {nights:.0f} nights at {money(today['price'])} do, it would need "
        f"{amount if needed <= 365 else 'more nights than a year has'}."
    )
