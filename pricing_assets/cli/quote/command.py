"""The options of `pricing quote`, and which answer they ask for."""

import math
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from pricing_assets.cli.options import City, Csv, HomeOption, Market
from pricing_assets.cli.quote.request import CityRequest, Nights
from pricing_assets.errors import UserError
from pricing_assets.home import Home
from pricing_assets.listings.revenue.income import Investment

_DAY = ["%Y-%m-%d"]


def quote(
    city: City = None,
    listing: Annotated[
        str | None, typer.Option(metavar="ID", help="A listing of the city's newest snapshot.")
    ] = None,
    lat: Annotated[str | None, typer.Option(help="A new place's latitude.")] = None,
    lon: Annotated[str | None, typer.Option(help="A new place's longitude.")] = None,
    room_type: Annotated[str | None, typer.Option(help='Such as "Entire home/apt".')] = None,
    set_: Annotated[
        list[str] | None,
        typer.Option(
            "--set",
            metavar="COLUMN=VALUE",
            help=(
                "More about a place, or a what-if for a listing; may be repeated. For example "
                'bedrooms=2, amenities="+Hot tub,-Kitchen", or price=250 to judge that price.'
            ),
        ),
    ] = None,
    file: Annotated[Path | None, typer.Option(help="Quote each row of this listings file.")] = None,
    first: Annotated[
        datetime | None,
        typer.Option("--from", formats=_DAY, metavar="DAY", help="The first night to price."),
    ] = None,
    last: Annotated[
        datetime | None,
        typer.Option("--to", formats=_DAY, metavar="DAY", help="The last night. Default: --from."),
    ] = None,
    by_month: Annotated[
        bool, typer.Option("--by-month", help="Nights and revenue in each of the next 12 months.")
    ] = False,
    purchase_price: Annotated[
        float | None, typer.Option(help="What the place costs to buy and fit out, for its yield.")
    ] = None,
    yearly_costs: Annotated[
        float | None, typer.Option(help="Tax, bills, insurance and upkeep in a year.")
    ] = None,
    fee_pct: Annotated[
        float | None, typer.Option(help="The share of revenue that platforms and managers take.")
    ] = None,
    market: Market = None,
    hotel: Annotated[str | None, typer.Option(help="A hotel's id.")] = None,
    advertiser: Annotated[str | None, typer.Option(help="An advertiser's id.")] = None,
    csv: Csv = False,
    home: HomeOption = None,
) -> None:
    """Price a listing, a new place or a file of places, or forecast a hotel and advertiser pair."""
    place = lat or lon or room_type
    investment = _investment(purchase_price, yearly_costs, fee_pct)
    if market and hotel and advertiser and not (city or listing or file or place or set_):
        from pricing_assets.cli.quote.pairs import quote_one_pair

        if first or last:
            raise UserError("A pair is quoted for the next day. conversion_outlook has the week.")
        if by_month or investment:
            raise UserError("Months, costs and yield are for a place in a --city.")
        quote_one_pair(Home.find(home), market, hotel, advertiser, csv)
        return

    is_one_kind = [bool(listing), bool(place), bool(file)].count(True) == 1
    is_complete = (lat and lon) or not place
    if (
        not (city and is_one_kind and is_complete)
        or market
        or hotel
        or advertiser
        or (file and set_)
    ):
        raise UserError(
            "Give --city with --lat, --lon and --room-type; or --city with --listing; or --city "
            "with --file, which takes no --set; or --market with --hotel and --advertiser."
        )
    if first and (by_month or investment):
        raise UserError("--from prices single nights. Ask for months, costs or yield without it.")
    request = CityRequest(Home.find(home), city, _nights(first, last), by_month, investment, csv)
    if file:
        from pricing_assets.cli.quote.files import quote_file

        quote_file(request, file)
        return

    from pricing_assets.cli.quote.places import quote_listing, quote_place

    if listing:
        quote_listing(request, listing.strip(), set_ or [])
    else:
        basics = {"latitude": lat, "longitude": lon, "room_type": room_type}
        stated = [f"{name}={value}" for name, value in basics.items() if value]
        quote_place(request, [*(set_ or []), *stated])


def _investment(price: float | None, costs: float | None, fee: float | None) -> Investment | None:
    if price is not None and not 0 < price < math.inf:
        raise UserError(f"--purchase-price must be above 0, not {price:g}.")
    if costs is not None and not 0 <= costs < math.inf:
        raise UserError(f"--yearly-costs must be 0 or more, not {costs:g}.")
    if fee is not None and not 0 <= fee <= 100:
        raise UserError(f"--fee-pct must be from 0 to 100, not {fee:g}.")
    return None if price is costs is fee is None else Investment(price, costs or 0, fee or 0)


def _nights(first: datetime | None, last: datetime | None) -> Nights | None:
    if first is None:
        if last:
            raise UserError("--to needs --from, the first night to price.")
        return None
    if last and last < first:
        raise UserError(f"--to {last:%Y-%m-%d} lies before --from {first:%Y-%m-%d}.")
    return Nights(first.date(), (last or first).date())
