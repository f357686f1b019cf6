"""Building the forest's tables."""

import numpy as np
import pandas as pd
import pyarrow as pa

from pricing_assets.algorithms.arrays import Integers
from pricing_assets.algorithms.forest.trees import importance
from pricing_assets.listings.attributes.hosts import host_folds, host_numbers
from pricing_assets.listings.bins import plots
from pricing_assets.listings.bins.area import LEVELS, in_area
from pricing_assets.listings.bins.edges import OUTSIDE
from pricing_assets.listings.bins.features import (
    Features,
    choose_features,
    describe,
    feature_matrix,
)
from pricing_assets.listings.bins.prediction import chosen_bins
from pricing_assets.listings.bins.ranges import Bins
from pricing_assets.listings.bins.settings import ForestSettings
from pricing_assets.listings.bins.storage import as_lists, node_rows
from pricing_assets.listings.bins.tables import (
    BIN_PREDICTIONS,
    FOREST_CONFUSION,
    FOREST_FEATURES,
    FOREST_MODEL,
    FOREST_SCORES,
    FOREST_TABLES,
    FOREST_TUNING,
)
from pricing_assets.listings.bins.tuning import ForestData, GridSearch, fit, search
from pricing_assets.listings.geography.areas import with_city_areas
from pricing_assets.pipeline.step import Run
from pricing_assets.warehouse.reader import sql_beside

_FEWEST_LISTINGS = 20


def train_forest(run: Run, settings: ForestSettings) -> None:
    n_binned = run.tables.value(
        "SELECT count(*) FROM price_bins SEMI JOIN price_estimates USING (listing_id)"
    )
    if n_binned < _FEWEST_LISTINGS:
        for table in FOREST_TABLES:
            run.tables.clear(table)
        reason = f"it needs {_FEWEST_LISTINGS} listings with a bin and an estimate, not {n_binned}"
        run.report(FOREST_MODEL, note=f"There is no forest and no predicted bin: {reason}.")
        return

    bins = Bins.stored(run.tables)
    listings = run.tables.frame(sql_beside(__file__, "forest_inputs"), outside=OUTSIDE)
    listings = describe(in_area(bins.area, with_city_areas(run.tables, listings)))
    features = choose_features(listings)
    hosts = host_numbers(listings)
    data = ForestData(
        features=feature_matrix(listings, features),
        bins=listings["price_bin"].to_numpy(dtype=np.int64),
        folds=_folds(run, listings, settings.forest_folds),
        host_sizes=np.bincount(hosts)[hosts],
        n_bins=len(bins),
    )
    found = search(data, settings)
    run.tables.write(FOREST_TUNING, found.table)
    chosen = {"selected_trees": found.n_trees, "selected_depth": found.max_depth}
    run.report(FOREST_TUNING, chosen, [plots.tuning_curves(run.tables)])
    _write_model(run, data, features, found, settings)
    _write_predictions(run, listings, bins, found, settings)


def _folds(run: Run, listings: pd.DataFrame, n_folds: int) -> Integers:
    folds = host_folds(listings, n_folds)
    is_binned = listings["price_bin"].to_numpy() != OUTSIDE
    if len(np.unique(folds[is_binned])) > 1:
        return folds
    note = "There are too few hosts to hold any out. Scores hold for the same hosts' other places."
    run.report(FOREST_MODEL, note=note)
    return np.cumsum(is_binned, dtype=np.int64) % n_folds


def _write_model(
    run: Run, data: ForestData, features: Features, found: GridSearch, settings: ForestSettings
) -> None:
    forest = fit(data, data.labelled, found.n_trees, found.max_depth, settings)
    names, shares = list(features), importance(forest, len(features))
    run.tables.write(FOREST_MODEL, node_rows(forest, names))
    categories = pa.array(features.values(), pa.list_(pa.string()))
    rows = pa.table({"feature": names, "importance": shares, "categories": categories})
    run.tables.write(FOREST_FEATURES, rows)
    run.report(FOREST_FEATURES, plots=[plots.feature_importance(run.tables)])
    if len(np.unique(data.bins[data.labelled])) == 1:
        run.report(FOREST_MODEL, note="All prices fall in one bin, so the forest always names it.")


def _write_predictions(
    run: Run, listings: pd.DataFrame, bins: Bins, found: GridSearch, settings: ForestSettings
) -> None:
    predicted = chosen_bins(found.probabilities, bins, settings.forest_adjacent_credit)
    rows = pa.Table.from_pandas(predicted.assign(listing_id=listings["listing_id"].array))
    run.tables.write(
        BIN_PREDICTIONS, rows.append_column("probabilities", as_lists(found.probabilities))
    )

    outcomes = listings[["room_type", *LEVELS, "price_bin"]].assign(
        predicted=predicted["price_bin"].array, baseline=found.baseline
    )
    _write_scores(run, outcomes[outcomes["price_bin"] != OUTSIDE], settings.currency)


def _write_scores(run: Run, outcomes: pd.DataFrame, currency: str) -> None:
    for table in (FOREST_CONFUSION, FOREST_SCORES):
        run.tables.write(table, sql_beside(__file__, table.name), outcomes=outcomes)
    matrix = plots.confusion_matrix(run.tables, currency)
    run.report(FOREST_CONFUSION, plots=[matrix])
    figures: dict[str, float] = {}
    for metric, value, baseline in run.tables.rows(
        "SELECT metric, value, baseline_value FROM forest_scores "
        "WHERE segment = 'all' ORDER BY metric"
    ):
        figures |= {metric: value, f"baseline_{metric}": baseline}
    run.report(FOREST_MODEL, figures)
