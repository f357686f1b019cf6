"""The steps from reservations files to stays, months and the outlook."""

from pricing_assets.listings.bookings.tables import (
    BOOKING_OUTLOOK,
    BOOKING_SCORES,
    RAW_RESERVATIONS,
    RESERVATION_ENTRIES,
    RESERVATION_FILES,
    UNIT_MONTHS,
    UNITS,
)
from pricing_assets.listings.comparables.tables import COMPARABLE_LISTINGS
from pricing_assets.listings.nights.tables import MARKET_CALENDAR
from pricing_assets.listings.raw.tables import (
    CURRENT_LISTINGS,
    RAW_CALENDAR,
    RAW_LISTINGS,
    RAW_REVIEWS,
)
from pricing_assets.listings.revenue.tables import REVENUE_ESTIMATES
from pricing_assets.listings.settings import HostSettings
from pricing_assets.pipeline.settings import Settings
from pricing_assets.pipeline.step import Check, Run, step
from pricing_assets.warehouse.reader import sql_beside

NO_RESERVATIONS = "Add an export of your reservations, or an .ics calendar, to the city's folder."

_OWN = (RAW_RESERVATIONS, UNITS)
_COMPARABLES = (COMPARABLE_LISTINGS, RAW_CALENDAR, RAW_REVIEWS, REVENUE_ESTIMATES)

UNITS_ARE_MATCHED = Check(
    name="units_are_matched",
    table=UNITS,
    description="Units that are matched to no listing",
    sql=sql_beside(__file__, "unmatched_units"),
)


@step(
    reads=[RESERVATION_ENTRIES, RESERVATION_FILES, RAW_LISTINGS, CURRENT_LISTINGS],
    writes=[RAW_RESERVATIONS, UNITS],
    checks=[UNITS_ARE_MATCHED],
    lineage={UNITS: [RAW_RESERVATIONS, CURRENT_LISTINGS]},
    runs_when_empty=True,
)
def match_reservations(run: Run, settings: HostSettings) -> None:
    """Make one stay of what several files say of it, and match each unit to its listing."""
    if not run.tables.rows(
        "FROM reservation_files WHERE producer IS NOT NULL "
        "OR content IN (SELECT content FROM reservation_entries) LIMIT 1"
    ):
        run.tables.clear(RAW_RESERVATIONS)
        run.tables.clear(UNITS)
        run.report(RAW_RESERVATIONS, note=NO_RESERVATIONS)
        return
    from pricing_assets.listings.bookings.matching import write_stays

    write_stays(run.tables, settings.listings)
    counts = run.tables.rows("SELECT status, count(*) FROM raw_reservations GROUP BY status")
    run.report(RAW_RESERVATIONS, dict(counts))


@step(
    reads=[*_OWN, *_COMPARABLES, MARKET_CALENDAR],
    writes=[UNIT_MONTHS, BOOKING_OUTLOOK, BOOKING_SCORES],
    lineage={
        UNIT_MONTHS: [*_OWN, *_COMPARABLES],
        BOOKING_OUTLOOK: [*_OWN, MARKET_CALENDAR],
        BOOKING_SCORES: _OWN,
    },
    runs_when_empty=True,
)
def forecast_bookings(run: Run, settings: Settings) -> None:
    """Sum up each unit's months, and forecast its nights from what is on the books."""
    if not run.tables.rows("FROM units LIMIT 1"):
        for table in (UNIT_MONTHS, BOOKING_OUTLOOK, BOOKING_SCORES):
            run.tables.clear(table)
        return
    from pricing_assets.listings.bookings.building import write_outlook

    write_outlook(run)


STEPS = (match_reservations, forecast_bookings)
