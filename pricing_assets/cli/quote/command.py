"""The options of `pricing quote`, and which answer they ask for."""

from pathlib import Path
from typing import Annotated

import typer

from pricing_assets.cli.options import City, Csv, HomeOption, Market
from pricing_assets.errors import UserError
from pricing_assets.home import Home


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
    from pricing_assets.cli.quote import answers as quotes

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
