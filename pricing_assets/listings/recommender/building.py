"""The bodies of the recommender's steps."""

from pricing_assets.listings.hosts import host_folds
from pricing_assets.listings.outliers.tables import CHEAP, EXPENSIVE
from pricing_assets.listings.raw.tables import MODELLED_LISTINGS
from pricing_assets.listings.recommender import plots
from pricing_assets.listings.recommender.baseline import baseline_prices
from pricing_assets.listings.recommender.estimating import EFFECTS, estimate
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


def write_model(run: Run, settings: RecommenderSettings) -> None:
    trusted = [CHEAP, EXPENSIVE] if settings.recommender_learns_from_outliers else []
    listings = run.tables.frame(sql_beside(__file__, "teaching"), trusted=trusted)
    is_taught = listings.pop("is_taught").to_numpy()
    splits_by_host = can_hold_out(listings[is_taught], settings.recommender_folds)
    if not splits_by_host:
        listings["host_id"] = None
        if not can_hold_out(listings[is_taught], settings.recommender_folds):
            run.tables.clear(PRICE_MODEL)
            run.report(PRICE_MODEL, note=NO_MODEL)
            return
        note = "There are too few hosts to hold any out, so a host's other prices shape its own."
        run.report(PRICE_MODEL, note=note)
    model = fit_recommender(listings, is_taught, splits_by_host, settings)
    run.tables.write(PRICE_MODEL, model.to_table())
    is_simple = model.folds[0].stack is None
    run.report(
        PRICE_MODEL,
        figures={
            "listings_learned_from": int(is_taught.sum()),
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
    listings = run.tables.read(MODELLED_LISTINGS)
    if not model.outline.splits_by_host:
        listings["host_id"] = None
    folds = host_folds(listings, len(model.folds))
    estimates = estimate(model, listings).assign(
        listing_id=listings["listing_id"], baseline_price=baseline_prices(listings, folds)
    )
    run.tables.write(PRICE_ESTIMATES, estimates[PRICE_ESTIMATES.names])
    if (estimates["reasons"] != NOTHING_STANDS_OUT).any():
        run.report(PRICE_ESTIMATES, plots=[plots.topic_effects(estimates[EFFECTS].to_numpy())])


def write_scores(run: Run) -> None:
    run.tables.write(LISTING_SCORES, sql_beside(__file__, "listing_scores"))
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
