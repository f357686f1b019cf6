"""`pricing rates`. It imports late, as every command loads this module."""

from pathlib import Path
from typing import Annotated

import typer

from pricing_assets.cli.options import HomeOption, check_out
from pricing_assets.cli.terminal import tell
from pricing_assets.home import Home


def rates(
    city: Annotated[str, typer.Option(help="A folder name under listings/.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The .csv or .xlsx file to write.")],
    host: Annotated[str | None, typer.Option(help="Only this host's listings.")] = None,
    home: HomeOption = None,
) -> None:
    """Write the price and minimum stay of every open night, for a channel manager."""
    check_out(out, (".csv", ".xlsx"))

    from pricing_assets.cli.export import QueryResult, export
    from pricing_assets.listings.nights.rates import open_rates, unpriced_listings
    from pricing_assets.subjects import LISTINGS
    from pricing_assets.warehouse.published import reading

    with reading(Home.find(home), LISTINGS.partition(city), LISTINGS.tables) as tables:
        rows = open_rates(tables, None if host is None else host.strip())
        unpriced = unpriced_listings(tables, rows)
        [(n_listings, first, last)] = tables.rows(
            "SELECT count(DISTINCT listing_id), min(first_date), max(last_date) FROM rates",
            rates=rows,
        )
        tables.connection.register("rates", rows)
        export(QueryResult(tables.connection, tables.connection.sql("FROM rates")), out)
    if not n_listings:
        tell(f"Wrote {out}, with no rates: no night is open.")
        return
    tell(f"Wrote {out}: {n_listings:,} listing{'s' * (n_listings > 1)}, from {first} to {last}.")
    if unpriced:
        tell(
            f"The download has no real price for {len(unpriced):,} of them, such as {unpriced[0]}, "
            "so their rates start from the market price. base_price in pricing.toml sets your own."
        )
