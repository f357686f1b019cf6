"""The steps from modelled_listings to cleaned_listings."""

from pricing_assets.listings.outliers.settings import OutlierSettings
from pricing_assets.listings.outliers.tables import (
    CLEANED_LISTINGS,
    LISTING_OUTLIERS,
    OUTLIER_LIMITS,
    OUTLIER_TUNING,
)
from pricing_assets.listings.raw.tables import (
    MODELLED_LISTINGS,
    NEIGHBOURHOOD_SHAPES,
    RAW_LISTINGS,
    REJECTED_LISTINGS,
)
from pricing_assets.pipeline.settings import Settings
from pricing_assets.pipeline.step import Check, Run, step
from pricing_assets.warehouse.reader import sql_beside

EVERY_ROW_ACCOUNTED_FOR = Check(
    name="every_row_accounted_for",
    table=CLEANED_LISTINGS,
    description="Rows of the modelled snapshot that are not exactly one of kept, outlier, rejected",
    sql=sql_beside(__file__, "unaccounted_rows"),
    blocking=True,
)

FEW_REMOVED = Check(
    name="few_outliers_removed",
    table=LISTING_OUTLIERS,
    description="Percentage of priced listings removed as outliers",
    sql="""
        SELECT
            100 * count(DISTINCT listing_id) / (SELECT count(price) FROM modelled_listings),
            'The commonest reason is ' || mode(reason)
        FROM listing_outliers WHERE is_removed
    """,
    at_most=10,
)


@step(
    reads=[MODELLED_LISTINGS, NEIGHBOURHOOD_SHAPES],
    writes=[OUTLIER_TUNING, OUTLIER_LIMITS, LISTING_OUTLIERS],
    checks=[FEW_REMOVED],
    lineage={OUTLIER_TUNING: [MODELLED_LISTINGS], OUTLIER_LIMITS: [MODELLED_LISTINGS]},
)
def find_outliers(run: Run, settings: OutlierSettings) -> None:
    """Flag listings that lie far from their neighbours, or whose price is far from their kind's."""
    from pricing_assets.listings.outliers import cleaning

    cleaning.find_outliers(run, settings)


@step(
    reads=[RAW_LISTINGS, REJECTED_LISTINGS, MODELLED_LISTINGS, LISTING_OUTLIERS],
    writes=[CLEANED_LISTINGS],
    checks=[EVERY_ROW_ACCOUNTED_FOR],
)
def clean_listings(run: Run, settings: Settings) -> None:
    """Keep the priced listings that neither outlier rule removes."""
    run.tables.write(CLEANED_LISTINGS, sql_beside(__file__, "cleaned_listings"))
    kept, median = run.tables.rows("SELECT count(*), median(price) FROM cleaned_listings")[0]
    run.report(CLEANED_LISTINGS, figures={"kept_listings": kept, "median_price": median})


STEPS = (find_outliers, clean_listings)
