"""The step that tunes and fits the hurdle."""

from pricing_assets.conversion.features.tables import (
    CONVERSION_BREAKS,
    LAG_FEATURES,
    POOLING_DAYS,
    REPLAYED_DAYS,
)
from pricing_assets.conversion.history.tables import CONVERSION_HISTORY
from pricing_assets.conversion.hurdle.settings import HurdleSettings
from pricing_assets.conversion.hurdle.tables import (
    HURDLE_FITS,
    HURDLE_MODELS,
    HURDLE_ROWS,
    HURDLE_TUNING,
)
from pricing_assets.conversion.labels import MARKET_LABELS
from pricing_assets.conversion.lag.tables import CONVERSION_DAYS
from pricing_assets.pipeline.step import Run, step


@step(
    reads=[
        LAG_FEATURES,
        POOLING_DAYS,
        REPLAYED_DAYS,
        CONVERSION_HISTORY,
        CONVERSION_DAYS,
        CONVERSION_BREAKS,
        MARKET_LABELS,
    ],
    writes=[HURDLE_MODELS, HURDLE_TUNING, HURDLE_FITS, HURDLE_ROWS],
)
def hurdle_models(run: Run, settings: HurdleSettings) -> None:
    """Tune and fit a classifier for any booking and a regressor for the rate if booked."""
    from pricing_assets.conversion.hurdle.fitting import fit_hurdles
    from pricing_assets.conversion.hurdle.plots import report_hurdle

    fit_hurdles(run.tables, settings, afresh=run.forced)
    report_hurdle(run)


STEPS = (hurdle_models,)
