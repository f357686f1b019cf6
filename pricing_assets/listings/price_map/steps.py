"""The steps from cleaned_listings to the price map."""

from pricing_assets.listings.outliers.tables import CLEANED_LISTINGS
from pricing_assets.listings.price_map.settings import FitSettings, MapSettings, VariogramSettings
from pricing_assets.listings.price_map.tables import KRIGING_GRID, SAMPLE_VARIOGRAM, VARIOGRAM_FIT
from pricing_assets.listings.raw.tables import NEIGHBOURHOOD_SHAPES
from pricing_assets.pipeline.step import Check, Run, step

BEATS_BASELINE = Check(
    name="kriging_beats_baseline",
    table=VARIOGRAM_FIT,
    description="Kriging's held-out error as a ratio to that of one price per room type",
    sql="""
        SELECT
            held_out_rmse / baseline_rmse,
            'Above 1, location says little about price here, and the map is mostly noise.'
        FROM variogram_fit WHERE is_selected AND baseline_rmse > 1e-9
    """,
    at_most=1,
)

RANGES_COVER = Check(
    name="kriging_ranges_cover",
    table=VARIOGRAM_FIT,
    description="Points by which the 80% ranges' held-out coverage misses 80%",
    # Coverage of fewer listings, or of identical prices, is too rough to judge.
    sql="""
        SELECT abs(coverage_pct - 80) FROM variogram_fit
        WHERE is_selected AND n_held_out >= 200 AND baseline_rmse > 1e-9
    """,
    at_most=10,
)


@step(reads=[CLEANED_LISTINGS], writes=[SAMPLE_VARIOGRAM])
def estimate_variogram(run: Run, settings: VariogramSettings) -> None:
    """Measure how prices differ with the distance between listings."""
    from pricing_assets.listings.price_map import estimating

    estimating.write_sample_variogram(run, settings)


@step(
    reads=[CLEANED_LISTINGS, SAMPLE_VARIOGRAM],
    writes=[VARIOGRAM_FIT],
    checks=[BEATS_BASELINE, RANGES_COVER],
)
def fit_variogram(run: Run, settings: FitSettings) -> None:
    """Fit each variogram model, and select the one that best kriges held-out hosts."""
    from pricing_assets.listings.price_map import fitting

    fitting.write_variogram_fit(run, settings)


@step(reads=[CLEANED_LISTINGS, VARIOGRAM_FIT, NEIGHBOURHOOD_SHAPES], writes=[KRIGING_GRID])
def map_prices(run: Run, settings: MapSettings) -> None:
    """Krige the typical price, and its uncertainty, wherever there are listings."""
    from pricing_assets.listings.price_map import mapping

    mapping.write_kriging_grid(run, settings)


STEPS = (estimate_variogram, fit_variogram, map_prices)
