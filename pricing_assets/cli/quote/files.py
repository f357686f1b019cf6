"""`pricing quote --file`."""

from pathlib import Path

from pricing_assets.cli.quote import earnings
from pricing_assets.cli.quote.frames import write_frame
from pricing_assets.cli.quote.request import CityRequest
from pricing_assets.cli.terminal import tell
from pricing_assets.errors import UserError
from pricing_assets.listings.quoting.quote import quote_listings
from pricing_assets.listings.raw.places import read_places
from pricing_assets.listings.raw.settings import ListingsReading
from pricing_assets.pipeline.configuration import Configuration
from pricing_assets.subjects import LISTINGS, SUBJECTS

_NIGHTS_AT_ONCE = 200_000
_ON_SCREEN = [
    *("listing_id", "date", "month", "recommended_price", "price_low", "price_high"),
    *("expected_nights", "occupancy_pct", "adr", "expected_revenue", "net_income", "yield_pct"),
    *("reasons", "problem"),
]


def quote_file(request: CityRequest, file: Path) -> None:
    home, city, nights, by_month, investment, as_csv = request
    if not file.is_file():
        raise UserError(f"There is no file at {file}.")
    settings = Configuration(home, SUBJECTS).settings(LISTINGS, city, ListingsReading)
    places = read_places(file, settings, city)
    with request.reading() as tables:
        quotes = quote_listings(tables, places)
        if len(problems := quotes.prices["problem"].dropna()):
            summary = (
                f"{len(problems):,} of {len(places):,} rows get no quote. "
                f"The first: {problems.iloc[0]}"
            )
            if len(problems) == len(places):
                raise UserError(summary)
            tell(f"Warning: {summary}")
        batches = iter([earnings.with_earnings(quotes.prices, quotes, investment)])
        if by_month:
            batches = earnings.months(tables, quotes, investment)
        elif nights:
            size = max(1, _NIGHTS_AT_ONCE // ((nights.last - nights.first).days + 1))
            batches = (
                quotes.by_night(*nights, rows=slice(start, start + size))
                for start in range(0, len(places), size)
            )
        for number, rows in enumerate(batches):
            write_frame(rows if as_csv else rows.filter(_ON_SCREEN), as_csv, is_first=number == 0)
