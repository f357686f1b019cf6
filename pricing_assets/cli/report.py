"""`pricing report`. It imports late, as every command loads this module."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pricing_assets.cli.options import City, HomeOption, Market, check_out
from pricing_assets.cli.terminal import tell
from pricing_assets.errors import UserError
from pricing_assets.home import Home

if TYPE_CHECKING:
    from pricing_assets.pipeline.subject import Subject
    from pricing_assets.warehouse.reader import Reader


def report(
    out: Annotated[Path, typer.Option(metavar="FILE.html", help="The page to write.")],
    city: City = None,
    host: Annotated[str | None, typer.Option(help="Report on this host's units.")] = None,
    market: Market = None,
    home: HomeOption = None,
) -> None:
    """Write one self-contained page on a city, a host or a market."""
    if (city is None) == (market is None) or (market and host):
        raise UserError("Give --city, with or without --host; or --market.")
    check_out(out, (".html", ".htm"))
    found = Home.find(home)
    page = city_page(found, city or "", host) if market is None else market_page(found, market)
    out.write_text(page, encoding="utf-8")
    tell(f"Wrote {out}.")


def city_page(home: Home, city: str, host: str | None) -> str:
    from pricing_assets.listings.settings import CurrencySettings
    from pricing_assets.pipeline.configuration import Configuration
    from pricing_assets.reports.listings import city_report, host_report
    from pricing_assets.subjects import LISTINGS, SUBJECTS

    with _reading(home, LISTINGS, city) as tables:
        currency = Configuration(home, SUBJECTS).settings(LISTINGS, city, CurrencySettings).currency
        if host is None:
            return city_report(tables, currency)
        return host_report(tables, currency, host.strip(), date.today())


def market_page(home: Home, market: str) -> str:
    from pricing_assets.reports.market import market_report
    from pricing_assets.subjects import CONVERSION

    with _reading(home, CONVERSION, market) as tables:
        return market_report(tables)


@contextmanager
def _reading(home: Home, subject: Subject, name: str) -> Iterator[Reader]:
    from pricing_assets.warehouse.published import reading

    with reading(home, subject.partition(name), subject.tables) as tables:
        if tables.value(subject.date_sql) is None:
            raise UserError(f"The {tables.partition} has no data to report on.")
        yield tables
