"""`pricing rates`. It imports late, as every command loads this module."""

from datetime import date, datetime
from pathlib import Path
from typing import Annotated

import typer

from pricing_assets.cli.options import HomeOption, check_out
from pricing_assets.cli.terminal import tell
from pricing_assets.errors import UserError
from pricing_assets.home import Home

_MOST_NAMED = 10
_STALE_DAYS = 30  # a convention
_NEWER = "Add a newer download or export of reservations, and run `pricing run`."


def rates(
    city: Annotated[str, typer.Option(help="A folder name under listings/.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The .csv or .xlsx file to write.")],
    host: Annotated[str | None, typer.Option(help="Only this host's listings.")] = None,
    first: Annotated[
        datetime | None,
        typer.Option(
            "--from", formats=["%Y-%m-%d"], metavar="DAY", help="The first night. Default: today."
        ),
    ] = None,
    home: HomeOption = None,
) -> None:
    """Write the price and minimum stay of every open night, for a channel manager."""
    check_out(out, (".csv", ".xlsx"))

    from pricing_assets.cli.export import QueryResult, export
    from pricing_assets.listings.nights.rates import open_rates
    from pricing_assets.subjects import LISTINGS
    from pricing_assets.warehouse.published import reading

    host_id = None if host is None else host.strip()
    today = first.date() if first else date.today()
    with reading(Home.find(home), LISTINGS.partition(city), LISTINGS.tables) as tables:
        rows, unpriced, as_of, is_past = open_rates(tables, host_id, today)
        if is_past and first:
            raise UserError(f"The year that is priced ends before {today}. {_NEWER}")
        [(n_listings, start, end)] = tables.rows(
            "SELECT count(DISTINCT listing_id), min(first_date), max(last_date) FROM rates",
            rates=rows,
        )
        tables.connection.register("rates", rows)
        export(QueryResult(tables.connection, tables.connection.sql("FROM rates")), out)
    if n_listings:
        tell(f"Wrote {out}: {n_listings:,} listing{'s' * (n_listings > 1)}, from {start} to {end}.")
    else:
        tell(f"Wrote {out}, with no rates{': no night is open' * (not unpriced)}.")
    if unpriced:
        more = f" and {len(unpriced) - _MOST_NAMED:,} more" * (len(unpriced) > _MOST_NAMED)
        tell(
            f"Left out for want of a real price: {', '.join(unpriced[:_MOST_NAMED])}{more}. "
            "Give each a base_price in pricing.toml; its advised_price is a place to start."
        )
    if is_past:
        tell(f"Warning: all of these nights are past, so there is nothing to upload. {_NEWER}")
    elif as_of and (date.today() - as_of).days > _STALE_DAYS:
        tell(f"Warning: bookings, gaps and lead times are as they stood on {as_of}. {_NEWER}")
