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
    owner: Annotated[
        str | None, typer.Option(help="Report on the units that pricing.toml gives this owner.")
    ] = None,
    listing: Annotated[
        list[str] | None,
        typer.Option(metavar="ID...", help="The same, for these listings' ids or units' titles."),
    ] = None,
    more_listings: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="ID")] = None,
    market: Market = None,
    home: HomeOption = None,
) -> None:
    """Write one self-contained page on a city, a host, an owner or a market."""
    chosen = sum(given is not None for given in (host, owner, listing or None, market))
    if (city is None) == (market is None) or chosen > 1 or (more_listings and not listing):
        raise UserError("Give --city, alone or with --host, --owner or --listing; or --market.")
    check_out(out, (".html", ".htm"))
    found = Home.find(home)
    if market is not None:
        page = market_page(found, market)
    elif owner is not None or listing:
        page = owner_page(found, city or "", owner, [*(listing or ()), *(more_listings or ())])
    else:
        page = city_page(found, city or "", host)
    out.write_text(page, encoding="utf-8")
    tell(f"Wrote {out}.")


def city_page(home: Home, city: str, host: str | None) -> str:
    from pricing_assets.listings.settings import CurrencySettings
    from pricing_assets.pipeline.configuration import Configuration
    from pricing_assets.reports.listings import city_report, host_report
    from pricing_assets.reports.owner import owner_report
    from pricing_assets.subjects import LISTINGS, SUBJECTS

    with _reading(home, LISTINGS, city) as tables:
        currency = Configuration(home, SUBJECTS).settings(LISTINGS, city, CurrencySettings).currency
        if host is None and not tables.rows("FROM modelled_listings LIMIT 1"):
            units = [unit for (unit,) in tables.rows("SELECT unit FROM units")]
            return owner_report(tables, currency, None, units)
        if host is None:
            return city_report(tables, currency)
        return host_report(tables, currency, host.strip(), date.today())


def owner_page(home: Home, city: str, owner: str | None, listings: list[str]) -> str:
    from pricing_assets.listings.settings import CurrencySettings, HostSettings
    from pricing_assets.pipeline.configuration import Configuration
    from pricing_assets.reports.owner import listings_of, owner_report
    from pricing_assets.subjects import LISTINGS, SUBJECTS

    configuration = Configuration(home, SUBJECTS)
    with _reading(home, LISTINGS, city) as tables:
        currency = configuration.settings(LISTINGS, city, CurrencySettings).currency
        if owner is not None:
            owner, listings = listings_of(
                owner, configuration.settings(LISTINGS, city, HostSettings), city
            )
        return owner_report(tables, currency, owner, [name.strip() for name in listings])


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
