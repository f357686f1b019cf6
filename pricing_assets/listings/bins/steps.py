"""The steps from cleaned_listings to price_bins, and on to the forest."""

from pricing_assets.listings.bins.settings import BinSettings, ForestSettings
from pricing_assets.listings.bins.tables import (
    BIN_RANGES,
    FOREST_MODEL,
    FOREST_TABLES,
    PRICE_BINS,
)
from pricing_assets.listings.outliers.tables import CLEANED_LISTINGS
from pricing_assets.listings.raw.tables import MODELLED_LISTINGS, NEIGHBOURHOOD_SHAPES
from pricing_assets.listings.recommender.tables import PRICE_ESTIMATES
from pricing_assets.pipeline.step import Check, Run, step

NO_EMPTY_BIN = Check(
    name="no_empty_bin",
    table=BIN_RANGES,
    description="Bins that hold no listing",
    sql="""
        SELECT count(*), 'Set bin_edges to suit the prices of the city, or leave it out.'
        FROM bin_ranges WHERE n_listings = 0 HAVING count(*) > 0
    """,
)

BEATS_BASELINE = Check(
    name="forest_beats_baseline",
    table=FOREST_MODEL,
    description="Accuracy by which the forest falls short of always naming the most common bin",
    sql="""
        SELECT greatest(baseline_value - value, 0)
        FROM forest_scores WHERE segment = 'all' AND metric = 'accuracy'
    """,
)


@step(
    reads=[CLEANED_LISTINGS, MODELLED_LISTINGS, NEIGHBOURHOOD_SHAPES],
    writes=[PRICE_BINS, BIN_RANGES],
    checks=[NO_EMPTY_BIN],
)
def bin_prices(run: Run, settings: BinSettings) -> None:
    """Sort the cleaned listings into price bins."""
    from pricing_assets.listings.bins.assigning import assign_bins

    assign_bins(run, settings)


@step(
    reads=[PRICE_BINS, BIN_RANGES, MODELLED_LISTINGS, NEIGHBOURHOOD_SHAPES, PRICE_ESTIMATES],
    writes=FOREST_TABLES,
    checks=[BEATS_BASELINE],
)
def fit_forest(run: Run, settings: ForestSettings) -> None:
    """Tune and fit the random forest that predicts a bin, and score it on held-out hosts."""
    from pricing_assets.listings.bins.training import train_forest

    train_forest(run, settings)


STEPS = (bin_prices, fit_forest)
