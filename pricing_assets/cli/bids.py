"""`pricing bids`. It imports late, as every command loads this module."""

from pathlib import Path
from typing import Annotated

import typer

from pricing_assets.cli.options import HomeOption, check_out
from pricing_assets.cli.terminal import spreadsheet_safe, tell
from pricing_assets.errors import UserError
from pricing_assets.home import Home


def bids(
    market: Annotated[str, typer.Option(help="A folder name under conversion/.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The .csv or .xlsx file to write.")],
    source: Annotated[
        str | None,
        typer.Option(help="A folder name under sources/: only its pairs, under its headers."),
    ] = None,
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
        rows = upload_rows(tables, source)
        if bid_plan in open_project(found).stale_steps(CONVERSION, market):
            raise UserError(
                f"The bids of {tables.partition} are older than its metrics files or its settings. "
                "Run `pricing run`."
            )
        [(day, has_unknown)] = tables.rows("""
            SELECT max(forecast_date), bool_or(bid > 0 AND current_bid IS NULL AND recent_cpc > 0)
            FROM bid_plan
        """)
        tables.connection.register("upload", rows)
        export(QueryResult(tables.connection, tables.connection.sql("FROM upload")), out)
    tell(f"Wrote {out}: {len(rows):,} change{'s' * (len(rows) != 1)} for {day}.")
    marked = [cell for cell in rows.fillna("").to_numpy().flat if spreadsheet_safe(cell) != cell]
    if marked and out.suffix.lower() == ".csv":
        tell(
            f"A spreadsheet would run names such as {marked[0]!r} as formulas, so they have a "
            "leading ' that the platform will not match. Write .xlsx to keep them as they are."
        )
    if has_unknown:
        tell(
            "Where the current bid is unknown, the limit on change is relative to the price paid. "
            "Add the bid column to the export."
        )
