"""The steps from cleaned_listings to price_estimates and listing_scores."""

from pricing_assets.listings.bins.tables import FOREST_SCORES
from pricing_assets.listings.outliers.tables import CLEANED_LISTINGS, LISTING_OUTLIERS
from pricing_assets.listings.price_map.tables import VARIOGRAM_FIT
from pricing_assets.listings.raw.tables import (
    CURRENT_LISTINGS,
    MODELLED_LISTINGS,
    NEIGHBOURHOOD_SHAPES,
)
from pricing_assets.listings.recommender.settings import RecommenderSettings
from pricing_assets.listings.recommender.tables import (
    LISTING_SCORES,
    PRICE_ESTIMATES,
    PRICE_MODEL,
)
from pricing_assets.pipeline.settings import Settings
from pricing_assets.pipeline.step import Check, Run, step

MODELS_BEAT_BASELINES = Check(
    name="models_beat_baselines",
    table=LISTING_SCORES,
    description="Models with a larger error on held-out hosts than their naive baseline",
    sql="""
        SELECT count(*), string_agg(model, ', ' ORDER BY model)
        FROM listing_scores
        WHERE segment = 'all'
            AND metric IN ('mean_abs_log_error', 'mean_bin_error', 'log_rmse')
            AND value > baseline_value
    """,
)


@step(
    reads=[MODELLED_LISTINGS, CLEANED_LISTINGS, LISTING_OUTLIERS, NEIGHBOURHOOD_SHAPES],
    writes=[PRICE_MODEL],
)
def fit_price_model(run: Run, settings: RecommenderSettings) -> None:
    """Fit the recommender, once without each group of hosts, and calibrate its ranges."""
    from pricing_assets.listings.recommender.building import write_model

    write_model(run, settings)


@step(
    reads=[
        MODELLED_LISTINGS,
        CURRENT_LISTINGS,
        PRICE_MODEL,
        LISTING_OUTLIERS,
        NEIGHBOURHOOD_SHAPES,
    ],
    writes=[PRICE_ESTIMATES],
)
def estimate_prices(run: Run, settings: Settings) -> None:
    """Price every listing by the models that saw none of its host's prices."""
    from pricing_assets.listings.recommender.building import write_estimates

    write_estimates(run)


@step(
    reads=[MODELLED_LISTINGS, PRICE_ESTIMATES, LISTING_OUTLIERS, FOREST_SCORES, VARIOGRAM_FIT],
    writes=[LISTING_SCORES],
    checks=[MODELS_BEAT_BASELINES],
)
def score_listing_models(run: Run, settings: Settings) -> None:
    """Score the recommender, the forest and the price map beside their baselines."""
    from pricing_assets.listings.recommender.building import write_scores

    write_scores(run)


STEPS = (fit_price_model, estimate_prices, score_listing_models)
