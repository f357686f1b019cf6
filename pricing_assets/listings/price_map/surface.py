"""The listings that the map rests on, and kriging from them."""

import pandas as pd
from numpy.typing import ArrayLike

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.algorithms.geostat.kriging import Kriged, krige
from pricing_assets.algorithms.geostat.model import Variogram
from pricing_assets.algorithms.geostat.projection import Projection
from pricing_assets.errors import UserError
from pricing_assets.listings.attributes.lets import LET_TYPE_SQL
from pricing_assets.listings.geography.located import (
    COLUMNS,
    RoomLevels,
    locate,
    points_of,
    with_hosts,
)
from pricing_assets.listings.geography.regions import in_region, shown_let_type
from pricing_assets.listings.price_map.settings import KrigingSettings, SiteSettings
from pricing_assets.warehouse.reader import Reader

_LEAST_HOSTS = 10


def mapped_listings(tables: Reader, settings: SiteSettings) -> tuple[pd.DataFrame, Projection]:
    """The cleaned listings of one let type, located, without any outside the main region."""
    listings = tables.frame(
        f"SELECT {', '.join(COLUMNS)}, {LET_TYPE_SQL} AS let_type "
        "FROM cleaned_listings ORDER BY listing_id"
    )
    listings = listings[listings["let_type"] == _let_type(listings, settings)]
    listings, projection = locate(listings)
    if not (is_mapped := in_region(points_of(listings))).all():
        listings, projection = locate(listings[is_mapped])
    if listings["host"].nunique() < _LEAST_HOSTS:
        # One agency's portfolio has too few pairs of hosts, so its listings count separately.
        listings = with_hosts(listings.assign(host_id=None))
    # A host's fifty flats in one block are one opinion of the price. Counted singly they would
    # swamp the variogram, and crowd every other host out of the nearest neighbours.
    squares = [listings[axis] // settings.kriging_site_m for axis in ("x", "y")]
    return listings.assign(site=listings.groupby([listings["host"], *squares]).ngroup()), projection


def _let_type(listings: pd.DataFrame, settings: SiteSettings) -> str:
    counts = listings["let_type"].value_counts().reindex(["nightly", "monthly"], fill_value=0)
    if settings.map_let_type is None:
        return shown_let_type(*counts)
    if not counts[settings.map_let_type]:
        raise UserError(f"map_let_type is {settings.map_let_type!r}, but there are no such lets.")
    return settings.map_let_type


class Surface:
    """The local level of log price, net of room type."""

    def __init__(self, listings: pd.DataFrame, settings: KrigingSettings):
        self.levels = RoomLevels.net_of_location(listings)
        values = listings[["x", "y"]].assign(residual=self.levels.residuals(listings))
        self._sites = values.groupby([listings["host"], listings["site"]]).mean()
        self._neighbours = settings.kriging_neighbours

    def at(self, targets: Floats, variogram: Variogram, hosts: ArrayLike | None = None) -> Kriged:
        """With the targets' `hosts`, each is kriged from the other hosts only."""
        return krige(
            points_of(self._sites),
            self._sites["residual"],
            targets,
            variogram,
            self._neighbours,
            groups=self._sites.index.get_level_values("host"),
            target_groups=hosts,
        )
