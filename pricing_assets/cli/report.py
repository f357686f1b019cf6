"""`pricing report`."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date

from pricing_assets.errors import UserError
from pricing_assets.home import Home
from pricing_assets.listings.settings import CurrencySettings
from pricing_assets.pipeline.configuration import Configuration
from pricing_assets.pipeline.subject import Subject
from pricing_assets.reports.market import market_report
from pricing_assets.subjects import CONVERSION, LISTINGS, SUBJECTS
from pricing_assets.warehouse.published import reading
from pricing_assets.warehouse.reader import Reader


def city_page(home: Home, city: str, host: str | None) -> str:
    # Slow to import, and of no use to a market.
    from pricing_assets.reports.listings import city_report, host_report

    with _reading(home, LISTINGS, city) as tables:
        currency = Configuration(home, SUBJECTS).settings(LISTINGS, city, CurrencySettings).currency
        if host is None:
            return city_report(tables, currency)
        return host_report(tables, currency, host.strip(), date.today())


def market_page(home: Home, market: str) -> str:
    with _reading(home, CONVERSION, market) as tables:
        return market_report(tables)


@contextmanager
def _reading(home: Home, subject: Subject, name: str) -> Iterator[Reader]:
    with reading(home, subject.partition(name), subject.tables) as tables:
        if tables.value(subject.date_sql) is None:
            raise UserError(f"The {tables.partition} has no data to report on.")
        yield tables
