"""`pricing quote`: answers from the published models."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from pricing_assets.cli.terminal import show, show_table, tell, write_csv
from pricing_assets.errors import UserError
from pricing_assets.home import Home
from pricing_assets.listings.raw.layout import ListingsReading
from pricing_assets.listings.settings import Priced
from pricing_assets.pipeline.configuration import Configuration
from pricing_assets.subjects import CONVERSION, LISTINGS, SUBJECTS
from pricing_assets.warehouse.published import reading

_PRICES = ["recommended_price", "price_low", "price_high"]


def of_place(
    home: Home, city: str, basics: Mapping[str, str], more: Sequence[str], as_csv: bool
) -> None:
    from pricing_assets.listings.quote import quote_listings
    from pricing_assets.listings.raw.places import place_from_text

    if malformed := [text for text in more if "=" not in text]:
        raise UserError(f"--set takes column=value, such as bedrooms=2, not {malformed[0]!r}.")
    place = place_from_text(dict(text.split("=", 1) for text in more) | dict(basics))
    with reading(home, LISTINGS.partition(city), LISTINGS.tables) as tables:
        quotes = quote_listings(tables, place)
        quote = quotes.prices.iloc[0]
        if pd.notna(quote["problem"]):
            raise UserError(f"This place gets no quote in {city}. {quote['problem']}")
        if as_csv:
            _write_frame(quotes.prices)
            return
        comparables = quotes.comparables()
    currency = Configuration(home, SUBJECTS).settings(LISTINGS, city, Priced).currency
    price, low, high = (_money(quote[name]) for name in _PRICES)
    show(f"Recommended price: {price} per night ({currency})")
    show(f"80% range: {low} to {high}")
    if pd.isna(quote["price_bin"]):
        show("Predicted price bin: none applies here")
    else:
        edges = f"{_money(quote['bin_low'])} to {_money(quote['bin_high'])}"
        show(f"Predicted price bin: {quote['price_bin']} ({edges})")
    show("\n  ".join(["Reasons:", *quote["reasons"].split("; ")]))
    show("Comparable listings:")
    columns = comparables[["comparable_id", "distance_m", "price"]].itertuples(index=False)
    show_table(
        ["listing_id", "distance", "price"],
        [(id_, f"{metres:,.0f} m", _money(asked)) for id_, metres, asked in columns],
    )


def of_file(home: Home, city: str, file: Path, as_csv: bool) -> None:
    from pricing_assets.listings.quote import quote_listings
    from pricing_assets.listings.raw.places import read_places

    if not file.is_file():
        raise UserError(f"There is no file at {file}.")
    places = read_places(
        file, Configuration(home, SUBJECTS).settings(LISTINGS, city, ListingsReading)
    )
    with reading(home, LISTINGS.partition(city), LISTINGS.tables) as tables:
        prices = quote_listings(tables, places).prices
    if len(problems := prices["problem"].dropna()):
        summary = (
            f"{len(problems):,} of {len(prices):,} rows get no quote. The first: {problems.iloc[0]}"
        )
        if len(problems) == len(prices):
            raise UserError(summary)
        tell(f"Warning: {summary}")
    if as_csv:
        _write_frame(prices)
    else:
        cells = prices.round(2).astype("string").fillna("")
        show_table(list(cells.columns), cells.to_numpy().tolist())


def of_pair(home: Home, market: str, hotel: str, advertiser: str, as_csv: bool) -> None:
    from pricing_assets.conversion.quote import quote_pair

    with reading(home, CONVERSION.partition(market), CONVERSION.tables) as tables:
        forecast = quote_pair(tables, hotel.strip(), advertiser.strip())
    if as_csv:
        write_csv([list(forecast), list(forecast.values())])
        return
    width = max(map(len, forecast))
    for name, value in forecast.items():
        if value is not None:
            show(
                f"{name:{width}}  {value:.5g}"
                if isinstance(value, float)
                else f"{name:{width}}  {value}"
            )


def _write_frame(prices: pd.DataFrame) -> None:
    cells = prices.round(2).astype(object).where(prices.notna(), None)
    write_csv([list(cells.columns), *cells.to_numpy().tolist()])


def _money(amount: float) -> str:
    return f"{amount:,.0f}" if amount >= 20 else f"{amount:.2f}"
