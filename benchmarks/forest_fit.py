"""200 entropy trees of depth 10 on the Manhattan price bins, against scikit-learn.

Both get the same nine plain features. Each fits five host folds, because on a single fold the seed
alone moves accuracy by about as much as the two may differ.
"""

from functools import partial
from statistics import median

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier

from benchmarks.data import shared_data
from benchmarks.timing import Comparison, timed
from pricing_assets.algorithms import cores
from pricing_assets.algorithms.folds import group_folds
from pricing_assets.algorithms.forest.growing import grow_forest
from pricing_assets.algorithms.forest.predicting import probabilities
from pricing_assets.listings.bins.edges import bin_of

EDGES = range(100, 501, 50)
TREES, DEPTH, FOLDS, TOLERANCE = 200, 10, 5, 0.005
NUMBERS = [
    "latitude",
    "longitude",
    "minimum_nights",
    "number_of_reviews",
    "reviews_per_month",
    "calculated_host_listings_count",
    "availability_365",
]


def manhattan() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Features, bins and folds."""
    listings = pd.read_csv(shared_data("listings/nyc/AB_NYC_2019.csv.gz"))
    listings = listings.query("neighbourhood_group == 'Manhattan' and 100 <= price <= 500")
    codes = [pd.factorize(listings[name], sort=True)[0] for name in ("neighbourhood", "room_type")]
    # No reviews means none a month. Left missing, it would put scikit-learn on a slower path.
    features = np.column_stack([*codes, listings[NUMBERS].fillna(0)])
    return features, bin_of(listings["price"], EDGES), group_folds(listings["host_id"], FOLDS)


def measure() -> Comparison:
    peer = RandomForestClassifier(
        TREES, criterion="entropy", max_depth=DEPTH, n_jobs=cores.available(), random_state=0
    )
    return compare_with("scikit-learn", peer)


def compare_with(name: str, peer: RandomForestClassifier) -> Comparison:
    features, bins, folds = manhattan()
    fit_ours = partial(grow_forest, n_classes=len(EDGES) - 1, n_trees=TREES, max_depth=DEPTH)
    fit_ours(features[:200], bins[:200])
    peer.fit(features[:200], bins[:200])

    our_times, peer_times = [], []
    ours, theirs = np.empty_like(bins), np.empty_like(bins)
    for fold in range(FOLDS):
        held_out = folds == fold
        training = features[~held_out], bins[~held_out]
        seconds, forest = timed(partial(fit_ours, *training))
        our_times.append(seconds)
        peer_times.append(timed(partial(peer.fit, *training))[0])
        ours[held_out] = probabilities(forest, features[held_out]).argmax(axis=1)
        theirs[held_out] = peer.predict(features[held_out])

    our_accuracy, peer_accuracy = np.mean(ours == bins), np.mean(theirs == bins)
    agreement = f"accuracy {our_accuracy:.4f} against {peer_accuracy:.4f} on held-out hosts"
    assert abs(our_accuracy - peer_accuracy) <= TOLERANCE, agreement
    return Comparison(name, median(our_times), median(peer_times), agreement)
