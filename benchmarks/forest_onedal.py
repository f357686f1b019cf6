"""The work of `forest_fit`, against Intel's oneDAL (scikit-learn-intelex).

oneDAL has only the Gini criterion: asked for entropy, it hands the work back to scikit-learn.
"""

from benchmarks.forest_fit import DEPTH, TREES, compare_with
from benchmarks.timing import Comparison, MissingPeerError
from pricing_assets.algorithms import cores


def measure() -> Comparison:
    try:
        from sklearnex.ensemble import RandomForestClassifier
    except ImportError as error:
        raise MissingPeerError("needs scikit-learn-intelex, which is for x86 only") from error
    peer = RandomForestClassifier(TREES, max_depth=DEPTH, n_jobs=cores.available(), random_state=0)
    found = compare_with("oneDAL", peer)
    assert hasattr(peer, "_onedal_estimator"), "scikit-learn did the work"
    return found
