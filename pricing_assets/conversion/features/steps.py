"""The step that builds lags and pooled rates."""

from pricing_assets.conversion.bids.tables import BID_CHANGES
from pricing_assets.conversion.features.settings import FeatureSettings
from pricing_assets.conversion.features.tables import (
    CONVERSION_BREAKS,
    LAG_FEATURES,
    MARKET_OUTLOOK,
    POOLED_EFFECTS,
    POOLING_DAYS,
    REPLAY_CHECKPOINT,
    REPLAYED_DAYS,
)
from pricing_assets.conversion.history.tables import CONVERSION_HISTORY, WINDOW_DAYS
from pricing_assets.conversion.labels import MARKET_LABELS
from pricing_assets.conversion.lag.tables import BOOKING_LAG, CONVERSION_DAYS
from pricing_assets.conversion.raw.tables import RAW_HOTELS
from pricing_assets.pipeline.fingerprints import code_version
from pricing_assets.pipeline.step import Run, step


@step(
    reads=[
        CONVERSION_HISTORY,
        WINDOW_DAYS,
        CONVERSION_DAYS,
        BOOKING_LAG,
        BID_CHANGES,
        RAW_HOTELS,
        MARKET_LABELS,
    ],
    writes=[
        LAG_FEATURES,
        POOLING_DAYS,
        POOLED_EFFECTS,
        MARKET_OUTLOOK,
        CONVERSION_BREAKS,
        REPLAY_CHECKPOINT,
        REPLAYED_DAYS,
    ],
)
def lag_features(run: Run, settings: FeatureSettings) -> None:
    """Describe every pair on every day from the days before: lags, pooled rates and clicks."""
    from pricing_assets.conversion.features.plots import report_features
    from pricing_assets.conversion.features.replay import build_features

    build_features(run.tables, settings, code_version(lag_features), afresh=run.forced)
    report_features(run)


STEPS = (lag_features,)
