"""Choosing the distance rule's neighbour count by a quick price model's held-out error."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.algorithms.geostat.neighbours import nearest
from pricing_assets.algorithms.geostat.tree import build_tree
from pricing_assets.listings.geography.located import RoomLevels, points_of
from pricing_assets.listings.outliers.distance_rule import DistanceRule
from pricing_assets.listings.outliers.price_rule import price_rule
from pricing_assets.listings.outliers.settings import OutlierSettings

_AVERAGED_NEIGHBOURS = 32


def tune(
    listings: pd.DataFrame, rules: Sequence[DistanceRule], settings: OutlierSettings
) -> pd.DataFrame:
    """A row of outlier_tuning for each rule. The first is the default, and wins unless beaten."""
    table = pd.DataFrame(
        {
            "neighbours": [rule.neighbours for rule in rules],
            "upper_limit": [rule.limit for rule in rules],
            "n_flagged": [rule.is_flagged.sum() for rule in rules],
            "n_removed": [rule.is_removed.sum() for rule in rules],
        }
    ).join(_scores(listings, rules, settings))
    scores = table["held_out_score"]
    margin = settings.outlier_tuning_margin * table["standard_error"]
    is_better = (scores + margin).round(9) < round(scores[0], 9)
    return table.assign(
        is_selected=table.index == (scores[is_better].idxmin() if any(is_better) else 0)
    )


def _scores(
    listings: pd.DataFrame, rules: Sequence[DistanceRule], settings: OutlierSettings
) -> pd.DataFrame:
    """Every rule is scored on the same rows, outliers included, so none gains by dropping any."""
    columns = ["held_out_score", "baseline_score", "standard_error"]
    unscored = pd.DataFrame(columns=columns, dtype=float)
    is_held_out = listings["is_held_out"].to_numpy()
    held_out, training = listings[is_held_out], listings[~is_held_out]
    if training.empty or held_out["host"].nunique() < 2:
        return unscored
    is_fairly_priced = ~price_rule(training, settings).is_removed
    kept = [is_fairly_priced & ~rule.is_removed[~is_held_out] for rule in rules]
    if not all(map(np.any, kept)):
        return unscored
    baseline = np.abs(RoomLevels.of(training[is_fairly_priced]).residuals(held_out)).mean()
    errors = [_errors(training[rows], held_out) for rows in kept]
    hosts = held_out["host"].to_numpy()
    rows = [(each.mean(), baseline, _standard_error(each - errors[0], hosts)) for each in errors]
    return pd.DataFrame(rows, columns=columns)


def _errors(training: pd.DataFrame, held_out: pd.DataFrame) -> Floats:
    """Absolute log errors of the room type's level plus the neighbours' mean residual."""
    levels = RoomLevels.of(training)
    count = min(_AVERAGED_NEIGHBOURS, len(training))
    _, neighbours = nearest(build_tree(points_of(training)), points_of(held_out), count)
    local = levels.residuals(training)[neighbours].mean(axis=1)
    errors: Floats = np.abs(levels.residuals(held_out) - local)
    return errors


def _standard_error(differences: Floats, hosts: np.ndarray) -> float:
    """Of the mean, counting each host's listings as one observation."""
    by_host = np.bincount(hosts, weights=differences - differences.mean())
    return float(np.linalg.norm(by_host) / len(differences))
