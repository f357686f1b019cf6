"""The steps that value bookings and plan tomorrow's bids."""

from dataclasses import asdict

from pricing_assets.conversion.alerts.tables import CONVERSION_ALERTS
from pricing_assets.conversion.bids.settings import BidSettings
from pricing_assets.conversion.bids.tables import BID_CURVE, BID_PLAN, BID_TERMS, BOOKING_VALUES
from pricing_assets.conversion.features.days import forecast_day
from pricing_assets.conversion.features.tables import POOLING_DAYS
from pricing_assets.conversion.forecast.tables import CONVERSION_FORECAST, FORECAST_TERMS
from pricing_assets.conversion.history.tables import CONVERSION_HISTORY
from pricing_assets.conversion.lag.tables import CONVERSION_DAYS
from pricing_assets.conversion.raw.tables import RAW_HOTELS, RAW_METRICS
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
    reads=[RAW_METRICS, RAW_HOTELS, CONVERSION_FORECAST, FORECAST_TERMS, POOLING_DAYS],
    writes=[BOOKING_VALUES],
)
def booking_values(run: Run, settings: Settings) -> None:
    """Estimate what a booking is worth to each pair."""
    from pricing_assets.conversion.bids import values

    run.tables.write(BOOKING_VALUES, values.booking_values(run.tables, forecast_day(run.tables)))


@step(
    reads=[
        CONVERSION_FORECAST,
        BOOKING_VALUES,
        CONVERSION_HISTORY,
        CONVERSION_DAYS,
        CONVERSION_ALERTS,
        POOLING_DAYS,
    ],
    writes=[BID_PLAN, BID_CURVE, BID_TERMS],
    checks=[_LIMITS_CAN_BE_KEPT],
)
def bid_plan(run: Run, settings: BidSettings) -> None:
    """Choose tomorrow's bids for the most expected profit within the limits that are set."""
    import pandas as pd

    from pricing_assets.conversion.bids.planning import bid_inputs, plan_bids
    from pricing_assets.conversion.bids.plots import report_bids
    from pricing_assets.conversion.bids.traffic import clickouts_at_recent_cpc

    tables, day = run.tables, forecast_day(run.tables)
    forecasts = tables.frame("FROM conversion_forecast WHERE forecast_date = $day", day=day)
    pairs = bid_inputs(tables, day, forecasts)
    pairs["expected_clickouts"] = clickouts_at_recent_cpc(
        tables, day, pairs, settings.bid_elasticity, settings.half_lives_days
    )
    plan, curve, terms = plan_bids(pairs, settings)
    tables.write(BID_PLAN, plan)
    tables.write(BID_CURVE, curve)
    tables.write(BID_TERMS, pd.DataFrame([asdict(terms)]))
    report_bids(run)


STEPS = (booking_values, bid_plan)
