"""`pricing bids`. It imports late, as every command loads this module."""

from pathlib import Path
from typing import Annotated

import typer

from pricing_assets.cli.options import HomeOption, check_out
from pricing_assets.cli.terminal import tell
from pricing_assets.errors import UserError
from pricing_assets.home import Home


def bids(
    market: Annotated[str, typer.Option(help="A folder name under conversion/.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The .csv or .xlsx file to write.")],
    home: HomeOption = None,
) -> None:
    """Write the bids to change, under the export's own headers, for upload."""
    check_out(out, (".csv", ".xlsx"))

    from pricing_assets.cli.export import QueryResult, export
    from pricing_assets.conversion.bids.steps import bid_plan
    from pricing_assets.conversion.bids.upload import upload_rows
    from pricing_assets.subjects import CONVERSION, open_project
    from pricing_assets.warehouse.published import reading

    found = Home.find(home)
    with reading(found, CONVERSION.partition(market), CONVERSION.tables) as tables:
        rows = upload_rows(tables)
        if bid_plan in open_project(found).stale_steps(CONVERSION, market):
            raise UserError(
                f"The bids of {tables.partition} are older than its metrics files or its settings. "
                "Run `pricing run`."
            )
        [(day, n_unknown)] = tables.rows("""
            SELECT max(forecast_date), count(bid) FILTER (current_bid IS NULL) FROM bid_plan
        """)
        tables.connection.register("upload", rows)
        export(QueryResult(tables.connection, tables.connection.sql("FROM upload")), out)
    tell(f"Wrote {out}: {len(rows):,} change{'s' * (len(rows) != 1)} for {day}.")
    if n_unknown:
        tell(
            f"The current bid is unknown for {n_unknown:,} of them, so the limit on change is "
            "relative to the price paid. Add the bid column to the export."
        )
