"""What all quotes for a city are asked with."""

from datetime import date
from typing import NamedTuple

from pricing_assets.home import Home
from pricing_assets.listings.revenue.income import Investment


class Nights(NamedTuple):
    first: date
    last: date


class CityRequest(NamedTuple):
    home: Home
    city: str
    nights: Nights | None
    by_month: bool
    investment: Investment | None
    as_csv: bool
