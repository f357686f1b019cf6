"""The steps that find the bids that stood, value bookings and plan tomorrow's bids."""

from pricing_assets.conversion.bids.settings import BidSettings
from pricing_assets.conversion.bids.tables import (
    BID_CHANGES,
    BID_CURVE,
    BID_HISTORY,
    BID_PLAN,
    BID_RESPONSE,
    BID_TERMS,
    BOOKING_VALUES,
)
from pricing_assets.conversion.features.days import forecast_day
from pricing_assets.conversion.features.tables import (
    CONVERSION_BREAKS,
    MARKET_OUTLOOK,
    POOLING_DAYS,
)
from pricing_assets.conversion.forecast.tables import CONVERSION_FORECAST, FORECAST_TERMS
from pricing_assets.conversion.history.tables import CONVERSION_HISTORY
from pricing_assets.conversion.labels import MARKET_LABELS
from pricing_assets.conversion.lag.tables import CONVERSION_DAYS
from pricing_assets.conversion.raw.tables import METRIC_DAYS, RAW_HOTELS, RAW_METRICS, RENAMED_IDS
from pricing_assets.pipeline.settings import Settings
from pricing_assets.pipeline.step import Check, Run, step
from pricing_assets.warehouse.reader import sql_beside

_LIMITS_CAN_BE_KEPT = Check(
    "bid_limits_can_be_kept",
    BID_PLAN,
    "Settings that the bids cannot follow",
    sql_beside(__file__, "bid_limits"),
)


@step(
    reads=[RAW_METRICS, METRIC_DAYS, CONVERSION_HISTORY],
    recalls=[BID_HISTORY],
    writes=[BID_CHANGES],
)
def bid_changes(run: Run, settings: Settings) -> None:
    """Find the bids that stood each day: those of the metrics, or of a plan that was followed."""
    from pricing_assets.conversion.bids.changes import write_changes

    write_changes(run.tables, forgets=bool(run.forgotten))


@step(
    reads=[RAW_METRICS, RAW_HOTELS, CONVERSION_FORECAST, FORECAST_TERMS, POOLING_DAYS],
    writes=[BOOKING_VALUES],
    about_today=True,
)
def booking_values(run: Run, settings: Settings) -> None:
    """Estimate what a booking is worth to each pair."""
    from pricing_assets.conversion.bids import values

    run.tables.write(BOOKING_VALUES, values.booking_values(run.tables, forecast_day(run.tables)))


@step(
    reads=[
        CONVERSION_FORECAST,
        BOOKING_VALUES,
        BID_CHANGES,
        CONVERSION_HISTORY,
        CONVERSION_DAYS,
        CONVERSION_BREAKS,
        FORECAST_TERMS,
        POOLING_DAYS,
        MARKET_OUTLOOK,
        RAW_METRICS,
        METRIC_DAYS,
        RENAMED_IDS,
        MARKET_LABELS,
    ],
    writes=[BID_PLAN, BID_CURVE, BID_RESPONSE, BID_HISTORY, BID_TERMS],
    checks=[_LIMITS_CAN_BE_KEPT],
    about_today=True,
)
def bid_plan(run: Run, settings: BidSettings) -> None:
    """Learn from the bids that stood, and choose tomorrow's for the most profit within limits."""
    from pricing_assets.conversion.bids import history
    from pricing_assets.conversion.bids.pacing import pace
    from pricing_assets.conversion.bids.planning import bid_inputs, explained, plan_bids
    from pricing_assets.conversion.bids.plots import report_bids
    from pricing_assets.conversion.bids.response import bid_record, with_response
    from pricing_assets.conversion.bids.traffic import clickouts_at_recent_cpc

    tables, day = run.tables, forecast_day(run.tables)
    history.follow_renames(tables)
    if run.forgotten:
        history.drop_forgotten(tables)
    if not run.is_trial:
        history.record_outcomes(tables)
    forecasts = tables.arrow("FROM conversion_forecast WHERE forecast_date = $day", day=day)
    pairs = bid_inputs(tables, day, forecasts)
    if pairs["current_bid"].isna().all():
        pairs["expected_clickouts"] = clickouts_at_recent_cpc(
            tables, day, pairs, settings.bid_elasticity, settings.half_lives_days
        )
    pairs, response = with_response(pairs, bid_record(tables, day, pairs), settings.bid_elasticity)
    plan, curve, terms = plan_bids(pairs, settings, pace(tables, day, settings))
    tables.write(BID_PLAN, explained(tables, plan, terms))
    tables.write(BID_CURVE, curve)
    tables.write(BID_RESPONSE, response)
    tables.write(BID_TERMS, terms.row())
    if not run.is_trial:
        history.record_plan(tables, day, plan)
    report_bids(run)
