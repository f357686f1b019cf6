"""The bodies of the recommender's steps."""

from pricing_assets.listings.attributes.hosts import host_folds
from pricing_assets.listings.geography.areas import with_city_areas
from pricing_assets.listings.outliers.tables import (
    CHEAP,
    EXPENSIVE,
    PLACEHOLDER,
    PLACEHOLDER_IDS_SQL,
)
from pricing_assets.listings.recommender import plots
from pricing_assets.listings.recommender.baseline import baseline_prices
from pricing_assets.listings.recommender.estimating import estimate
from pricing_assets.listings.recommender.fitting import can_hold_out, fit_recommender
from pricing_assets.listings.recommender.model import NO_MODEL, Recommender
from pricing_assets.listings.recommender.reasons import NOTHING_STANDS_OUT
from pricing_assets.listings.recommender.settings import RecommenderSettings
from pricing_assets.listings.recommender.tables import (
    LISTING_SCORES,
    PRICE_ESTIMATES,
    PRICE_MODEL,
)
from pricing_assets.pipeline.step import Run
from pricing_assets.warehouse.reader import sql_beside

# The newest download, even without prices, and what has left since the one that was modelled.
_LISTINGS_TO_PRICE = """
    FROM current_listings
    UNION ALL FROM modelled_listings ANTI JOIN current_listings USING (listing_id)
    ORDER BY listing_id
"""


def write_model(run: Run, settings: RecommenderSettings) -> None:
    listings = run.tables.large_frame(
        sql_beside(__file__, "training_listings"),
        trusted=[CHEAP, EXPENSIVE] if settings.recommender_learns_from_outliers else [],
        placeholder=PLACEHOLDER,
    )
    is_training = listings.pop("is_training").to_numpy()
    hosts = listings.loc[is_training, ["listing_id", "host_id"]]
    splits_by_host = can_hold_out(hosts, settings.recommender_folds)
    if not splits_by_host:
        listings["host_id"] = None
        if not can_hold_out(hosts.assign(host_id=None), settings.recommender_folds):
            run.tables.clear(PRICE_MODEL)
            run.report(PRICE_MODEL, note=NO_MODEL)
            return
        note = "There are too few hosts to hold any out, so a host's other prices shape its own."
        run.report(PRICE_MODEL, note=note)
    listings = with_city_areas(run.tables, listings)
    model = fit_recommender(listings, is_training, splits_by_host, settings)
    run.tables.write(PRICE_MODEL, model.to_table())
    is_simple = not model.blend.trees
    run.report(
        PRICE_MODEL,
        figures={
            "listings_learned_from": int(is_training.sum()),
            "terms": sum(map(len, model.encoder.vocabulary.values())),
        },
        note="With so few listings, or only one price, the ridge alone is used." * is_simple,
    )


def write_estimates(run: Run) -> None:
    model = Recommender.stored(run.tables)
    if model is None:
        run.tables.clear(PRICE_ESTIMATES)
        run.report(PRICE_ESTIMATES, note=NO_MODEL)
        return
    listings = with_city_areas(run.tables, run.tables.large_frame(_LISTINGS_TO_PRICE))
    placeholders = run.tables.frame(PLACEHOLDER_IDS_SQL)["listing_id"]
    listings["price"] = listings["price"].mask(listings["listing_id"].isin(placeholders))
    if not model.manifest.splits_by_host:
        listings["host_id"] = None
    folds = host_folds(listings, model.manifest.settings.recommender_folds)
    estimates = estimate(model, listings).assign(
        listing_id=listings["listing_id"], baseline_price=baseline_prices(listings, folds)
    )
    run.tables.write(PRICE_ESTIMATES, estimates[PRICE_ESTIMATES.names])
    if (estimates["reasons"] != NOTHING_STANDS_OUT).any():
        run.report(PRICE_ESTIMATES, plots=[plots.reason_effects(estimates)])


def write_scores(run: Run) -> None:
    scoring = sql_beside(__file__, "listing_scores")
    run.tables.write(LISTING_SCORES, scoring, placeholder=PLACEHOLDER)
    scores = run.tables.read(LISTING_SCORES).query("model == 'recommender'")
    if scores.empty:
        return
    overall = scores[scores["segment"] == "all"].set_index("metric")
    figures = {
        "median_error_pct": overall["value"]["median_error_pct"],
        "baseline_median_error_pct": overall["baseline_value"]["median_error_pct"],
        "mean_abs_log_error": overall["value"]["mean_abs_log_error"],
        "coverage_pct": overall["value"]["coverage_pct"],
    }
    run.report(LISTING_SCORES, figures=figures, plots=[plots.scores_by_segment(scores)])
