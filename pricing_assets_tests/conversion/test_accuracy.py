"""Guards on the accuracy reached with the outside files and default settings."""

import numpy as np
import pytest

from benchmarks.conversion_accuracy import SIMULATED, Simulated, drifting_scores, run_market

pytestmark = pytest.mark.slow
GPBOOST_RMSE = [1.0904, 1.2725, 0.9805]


def test_stable_markets_match_a_full_mixed_model(tmp_path):
    markets = [Simulated.of(name, run_market(name, tmp_path / name)) for name in SIMULATED]

    errors = [market.rmse(market.pairs["c2b_pct"] / 100) for market in markets]

    assert np.mean(np.divide(errors, GPBOOST_RMSE)) <= 1.03
    assert all(0.74 <= market.coverage <= 0.86 for market in markets)


def test_a_drifting_market_beats_any_fixed_smoothing(tmp_path):
    scores = drifting_scores(run_market("display-ads", tmp_path))

    assert scores["ours"] < scores["best smoothing in hindsight"]
