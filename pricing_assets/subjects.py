"""The product's two subjects."""

from typing import TYPE_CHECKING

from pricing_assets.conversion import steps as conversion
from pricing_assets.conversion.alerts.tables import CONVERSION_ALERTS
from pricing_assets.conversion.raw import steps as raw_conversion
from pricing_assets.conversion.raw.tables import RAW_METRICS
from pricing_assets.home import Home
from pricing_assets.listings import steps as listings
from pricing_assets.listings.raw.tables import RAW_LISTINGS
from pricing_assets.pipeline.subject import Subject, in_order
from pricing_assets.warehouse.reader import sql_beside

if TYPE_CHECKING:
    from pricing_assets.pipeline.project import Project

LISTINGS = Subject(
    name="listings",
    partition_column="city",
    section="cities",
    steps=in_order(listings.STEPS),
    headline_sql=sql_beside(listings.__file__, "headlines"),
    date_sql="SELECT coalesce(max(snapshot_date), (SELECT max(as_of) FROM units)) "
    "FROM current_listings",
    arrivals=RAW_LISTINGS,
)
CONVERSION = Subject(
    name="conversion",
    partition_column="market",
    section="markets",
    steps=in_order([*raw_conversion.STEPS, *conversion.STEPS]),
    headline_sql=sql_beside(conversion.__file__, "headlines"),
    date_sql="SELECT max(date) FROM conversion_history",
    arrivals=RAW_METRICS,
    currency_sql="SELECT currency FROM market_labels",
    alerts=CONVERSION_ALERTS,
)
SUBJECTS = (LISTINGS, CONVERSION)
BY_COLUMN = {subject.partition_column: subject for subject in SUBJECTS}


def open_project(home: Home) -> "Project":
    from pricing_assets.pipeline.project import Project  # a quote has no time to import it

    return Project(home, SUBJECTS)
