"""The commands and their options. Each imports what it needs, so that all of them start quickly."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from pricing_assets.cli.bids import bids
from pricing_assets.cli.options import City, Csv, HomeOption, Market
from pricing_assets.cli.quote.command import quote
from pricing_assets.cli.rates import rates
from pricing_assets.cli.report import report
from pricing_assets.cli.terminal import show
from pricing_assets.errors import UserError
from pricing_assets.home import Home

app = typer.Typer(
    help="Listing prices and conversion forecasts, kept current in DuckDB by Dagster.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.command()
def init(
    folder: Annotated[
        Path | None, typer.Argument(metavar="DIR", help="Default: the home folder.")
    ] = None,
    home: HomeOption = None,
) -> None:
    """Write a new home with the simulated inputs and a commented pricing.toml."""
    from pricing_assets.cli.init import write_home

    write_home(Home.find(folder or home))


@app.command()
def run(
    city: Annotated[list[str] | None, typer.Option(help="Only this city; may be repeated.")] = None,
    market: Annotated[
        list[str] | None, typer.Option(help="Only this market; may be repeated.")
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Read and build everything again.")
    ] = False,
    as_of: Annotated[
        datetime | None,
        typer.Option(formats=["%Y-%m-%d"], help="Forecast from the metrics up to this day."),
    ] = None,
    home: HomeOption = None,
) -> None:
    """Materialize what is out of date, and print the headline results."""
    from pricing_assets.cli.run import refresh

    overrides = {"as_of": as_of.date().isoformat()} if as_of else {}
    if not refresh(Home.find(home), {"city": city or [], "market": market or []}, force, overrides):
        raise typer.Exit(1)


@app.command()
def up(
    port: Annotated[int, typer.Option(min=1, max=65535, help="The UI's port on 127.0.0.1.")] = 3000,
    workers: Annotated[
        int,
        typer.Option(min=0, help="Run on a Celery cluster with this many workers on this machine."),
    ] = 0,
    home: HomeOption = None,
) -> None:
    """Bring the tables up to date, then serve the UI with automation on."""
    from pricing_assets.cli.up import serve

    serve(Home.find(home), port, workers)


@app.command()
def worker(home: HomeOption = None) -> None:
    """Take runs from the Celery broker named in the shared home's dagster.yaml."""
    from pricing_assets.cli.up import work

    work(Home.find(home))


@app.command()
def sql(
    query: Annotated[str | None, typer.Argument(help="Without one, a shell opens.")] = None,
    csv: Csv = False,
    out: Annotated[
        Path | None, typer.Option(help="Write a .csv, .parquet, .xlsx or .geojson file.")
    ] = None,
    home: HomeOption = None,
) -> None:
    """Query the published tables."""
    from pricing_assets.cli.sql import query_or_shell

    query_or_shell(Home.find(home), query, csv, out)


app.command()(quote)
app.command()(rates)
app.command()(bids)
app.command()(report)


@app.command()
def check(
    file: Path,
    json: Annotated[bool, typer.Option("--json", help="Write one JSON object.")] = False,
    city: Annotated[str | None, typer.Option(help="Read it with this city's settings.")] = None,
    market: Annotated[str | None, typer.Option(help="Read it with this market's settings.")] = None,
    home: HomeOption = None,
) -> None:
    """Read a file as a run would, and store nothing."""
    from pricing_assets.cli.check import check_and_print

    check_and_print(Home.find(home), file, city, market, json)


@app.command()
def forget(
    city: City = None,
    market: Market = None,
    files: Annotated[
        list[str] | None,
        typer.Option(
            "--file", metavar="NAME", help="Take back only this file or subfolder. May be repeated."
        ),
    ] = None,
    version: Annotated[
        str | None,
        typer.Option(
            metavar="N|all",
            help="Which version of a file that was overwritten. Default: the newest.",
        ),
    ] = None,
    home: HomeOption = None,
) -> None:
    """Remove a city, a market, or what one file brought. The files themselves are left alone."""
    if (city is None) == (market is None):
        raise UserError("Give either --city or --market.")
    if version is not None and not files:
        raise UserError("--version needs --file.")
    from pricing_assets.cli.forget import forget_files, forget_partition

    column, name = "city" if market is None else "market", city or market or ""
    if files:
        forget_files(Home.find(home), column, name, files, version)
    else:
        forget_partition(Home.find(home), column, name)


@app.command()
def settings(home: HomeOption = None) -> None:
    """Print every setting with its default, as a pricing.toml to copy from."""
    from pricing_assets.reference import settings_template

    show(settings_template())
