"""`pricing quote` for one listing or one new place, and its what-ifs."""

from collections.abc import Sequence

import pandas as pd

from pricing_assets.cli.quote import earnings, screen
from pricing_assets.cli.quote.frames import write_frame
from pricing_assets.cli.quote.request import CityRequest
from pricing_assets.cli.terminal import show, tell
from pricing_assets.errors import UserError
from pricing_assets.listings.advice.quote import ADVICE, advise_quotes
from pricing_assets.listings.geography.areas import AREAS
from pricing_assets.listings.outliers.tables import PLACEHOLDER_IDS_SQL
from pricing_assets.listings.quoting import what_if
from pricing_assets.listings.quoting.quote import BIN, quote_listings
from pricing_assets.listings.revenue.regulation import signs_of_regulation
from pricing_assets.listings.settings import CurrencySettings
from pricing_assets.pipeline.configuration import Configuration
from pricing_assets.subjects import LISTINGS, SUBJECTS
from pricing_assets.warehouse.reader import Reader

_CASES = {0: "before", 1: "after"}
_PRICE_IS_ONLY_JUDGED = (
    "The price that you set does not change the revenue: the files cannot show how bookings answer."
)


def quote_listing(request: CityRequest, listing_id: str, assignments: Sequence[str]) -> None:
    changes = what_if.Changes.parse(assignments)
    with request.reading() as tables:
        cases = what_if.of_listing(tables, listing_id, changes)
        _answer(request, tables, cases, changes, listed=True)


def quote_place(request: CityRequest, assignments: Sequence[str]) -> None:
    changes = what_if.Changes.parse(assignments)
    with request.reading() as tables:
        _answer(request, tables, what_if.of_new_place(tables, changes), changes, listed=False)


def _answer(
    request: CityRequest,
    tables: Reader,
    cases: what_if.Cases,
    changes: what_if.Changes,
    listed: bool,
) -> None:
    places, price = cases.places, changes.price
    for name in what_if.unknown_names(tables, changes):
        tell(f"Warning: no listing in {request.city} names {name!r}. Check its spelling.")
    quotes = quote_listings(tables, places, listed=listed)
    if len(problems := quotes.prices["problem"].dropna()):
        raise UserError(f"This place gets no quote in {request.city}. {problems.iloc[-1]}")
    comparables, rows = quotes.comparables(), quotes.prices
    if listed or price:
        is_placeholder = listed and tables.value(
            f"SELECT $id IN ({PLACEHOLDER_IDS_SQL})", id=places["listing_id"].iloc[0]
        )
        asking = quotes.quoted.assign(price=places["price"], is_placeholder=is_placeholder)
        rows = rows.join(advise_quotes(asking, comparables, price, tables)[list(ADVICE)])
    advised = rows.get("advised_price")
    nights = quotes.by_night(*request.nights, advised=advised) if request.nights else None
    rows = earnings.with_earnings(rows, quotes, request.investment)
    months = next(earnings.months(tables, quotes, request.investment)) if request.by_month else None
    signs = signs_of_regulation(tables, quotes.quoted[-1:])
    notes = list(cases.notes)
    if price and (request.by_month or request.investment or not listed):
        notes.append(_PRICE_IS_ONLY_JUDGED)

    if request.as_csv:
        for note in (*notes, *signs):
            tell(note)
        written = next(f for f in (nights, months, rows) if f is not None)
        written = written.drop(columns=list(BIN) * listed, errors="ignore")
        write_frame(_with_case(written) if len(places) > 1 else written, as_csv=True)
        return
    settings = Configuration(request.home, SUBJECTS).settings(
        LISTINGS, request.city, CurrencySettings
    )
    screen.heading(quotes.quoted.iloc[0], request.city, quotes.snapshot_date, listed)
    if len(places) > 1:
        described = places.assign(**quotes.quoted[list(AREAS)])
        screen.before_and_after(described, rows, settings.currency, listed)
    else:
        screen.summary(rows.iloc[0], settings.currency)
    screen.remarks(notes)
    if request.investment:
        screen.returns(rows.iloc[-1], request.investment, is_changed=len(places) > 1)
    if months is not None:
        screen.months(months)
    screen.remarks(signs)
    screen.details(rows.iloc[-1], is_changed=len(places) > 1)
    if nights is not None:
        show()
        screen.nights(nights)
    show()
    screen.comparables(comparables[comparables.index == len(places) - 1], quotes.snapshot_date)


def _with_case(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(case=rows.index.map(_CASES))
