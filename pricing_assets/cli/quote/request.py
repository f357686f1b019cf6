"""What all quotes for a city are asked with."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from typing import TYPE_CHECKING, NamedTuple

from pricing_assets.cli.terminal import tell
from pricing_assets.home import Home
from pricing_assets.listings.revenue.income import Investment

if TYPE_CHECKING:
    from pricing_assets.warehouse.reader import Reader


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

    @contextmanager
    def reading(self) -> Iterator["Reader"]:
        """The city's published tables, after a warning if they are a trial's."""
        from pricing_assets.subjects import LISTINGS
        from pricing_assets.warehouse import builds, published

        with published.reading(self.home, LISTINGS.partition(self.city), LISTINGS.tables) as tables:
            if overrides := tables.trial():
                tell(builds.trial_notice(tables.partition, overrides))
            yield tables
