"""The commands and their options. Each imports what it needs, so that all of them start quickly."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from pricing_assets.errors import UserError
from pricing_assets.home import Home

app = typer.Typer(
    help="Listing prices and conversion forecasts, kept current in DuckDB by Dagster.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

HomeOption = Annotated[
    Path | None,
    typer.Option(
        "--home", metavar="DIR", help="The home folder. Default: PRICING_HOME, else ./data."
    ),
]
City = Annotated[str | None, typer.Option(help="A folder name under listings/.")]
Market = Annotated[str | None, typer.Option(help="A folder name under conversion/.")]
Csv = Annotated[bool, typer.Option("--csv", help="Write CSV.")]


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
    home: HomeOption = None,
) -> None:
    """Query the published tables."""
    from pricing_assets.cli.sql import query_or_shell

    query_or_shell(Home.find(home), query, csv)


@app.command()
def quote(
    city: City = None,
    lat: Annotated[str | None, typer.Option(help="The place's latitude.")] = None,
    lon: Annotated[str | None, typer.Option(help="The place's longitude.")] = None,
    room_type: Annotated[str | None, typer.Option(help='Such as "Entire home/apt".')] = None,
    set_: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="COLUMN=VALUE", help="More about the place; may be repeated."
        ),
    ] = None,
    file: Annotated[Path | None, typer.Option(help="Quote each row of this listings file.")] = None,
    market: Market = None,
    hotel: Annotated[str | None, typer.Option(help="A hotel's id.")] = None,
    advertiser: Annotated[str | None, typer.Option(help="An advertiser's id.")] = None,
    csv: Csv = False,
    home: HomeOption = None,
) -> None:
    """Price a place or a file of places, or forecast a hotel and advertiser pair."""
    from pricing_assets.cli import quote as quotes

    place = lat or lon or room_type or set_
    pair = market or hotel or advertiser
    if city and lat and lon and room_type and not (file or pair):
        basics = {"latitude": lat, "longitude": lon, "room_type": room_type}
        quotes.of_place(Home.find(home), city, basics, set_ or [], csv)
    elif city and file and not (place or pair):
        quotes.of_file(Home.find(home), city, file, csv)
    elif market and hotel and advertiser and not (city or file or place):
        quotes.of_pair(Home.find(home), market, hotel, advertiser, csv)
    else:
        raise UserError(
            "Give --city with --lat, --lon and --room-type; or --city with --file; "
            "or --market with --hotel and --advertiser."
        )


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
def forget(city: City = None, market: Market = None, home: HomeOption = None) -> None:
    """Remove a city's or a market's rows from the warehouse. Its files are left alone."""
    from pricing_assets.cli.forget import forget_partition

    if (city is None) == (market is None):
        raise UserError("Give either --city or --market.")
    forget_partition(Home.find(home), "city" if market is None else "market", city or market or "")


@app.command()
def settings(home: HomeOption = None) -> None:
    """Print every setting with its default, as a pricing.toml to copy from."""
    from pricing_assets.cli.terminal import show
    from pricing_assets.reference import settings_template

    show(settings_template())
