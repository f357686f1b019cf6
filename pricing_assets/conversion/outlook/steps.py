"""The step that looks a week ahead."""

from pricing_assets.conversion.bids.tables import BID_PLAN, BID_TERMS
from pricing_assets.conversion.features.tables import LAG_FEATURES, MARKET_OUTLOOK, POOLING_DAYS
from pricing_assets.conversion.forecast.tables import CONVERSION_FORECAST
from pricing_assets.conversion.lag.tables import CONVERSION_DAYS
from pricing_assets.conversion.outlook.tables import CONVERSION_OUTLOOK, OUTLOOK_SCORES
from pricing_assets.pipeline.settings import Settings
from pricing_assets.pipeline.step import Run, step
from pricing_assets.warehouse.reader import sql_beside


@step(
    reads=[
        CONVERSION_FORECAST,
        LAG_FEATURES,
        POOLING_DAYS,
        MARKET_OUTLOOK,
        CONVERSION_DAYS,
        BID_PLAN,
        BID_TERMS,
    ],
    writes=[CONVERSION_OUTLOOK, OUTLOOK_SCORES],
    lineage={
        CONVERSION_OUTLOOK: [
            CONVERSION_FORECAST,
            LAG_FEATURES,
            POOLING_DAYS,
            MARKET_OUTLOOK,
            BID_PLAN,
            BID_TERMS,
        ],
        OUTLOOK_SCORES: [MARKET_OUTLOOK, CONVERSION_DAYS],
    },
    about_today=True,
)
def conversion_outlook(run: Run, settings: Settings) -> None:
    """Forecast every pair for the next seven days, and backtest such weeks by horizon."""
    from pricing_assets.conversion.outlook.plots import report_outlook
    from pricing_assets.conversion.outlook.week import week_ahead

    run.tables.clear(CONVERSION_OUTLOOK)
    for day in week_ahead(run.tables):
        run.tables.append(CONVERSION_OUTLOOK, day)
    run.tables.write(OUTLOOK_SCORES, sql_beside(__file__, "outlook_scores"))
    report_outlook(run)


STEPS = (conversion_outlook,)
