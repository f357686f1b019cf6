"""Guards on the accuracy reached with the outside files and default settings."""

import numpy as np
import pytest

from benchmarks import bids_accuracy
from benchmarks.conversion_accuracy import SIMULATED, Simulated, drifting_scores, run_market
from pricing_assets_tests.support import shared_data

pytestmark = pytest.mark.slow
GPBOOST_RMSE = [1.0904, 1.2725, 0.9805]


@pytest.fixture(scope="module", autouse=True)
def skip_without_the_files():
    shared_data("conversion")


@pytest.fixture(scope="module", params=["simulated-rough", "our own simulator"])
def case(request, tmp_path_factory):
    root = tmp_path_factory.mktemp("case")
    is_shared = request.param == "simulated-rough"
    return bids_accuracy.Case.shared(root) if is_shared else bids_accuracy.Case.simulated(root, 1)


@pytest.fixture
def has_pauses(request):
    """Our simulator's pairs pause at random, which costs accuracy (docs/accuracy.md)."""
    return request.node.callspec.params["case"] == "our own simulator"


def test_stable_markets_match_a_full_mixed_model(tmp_path):
    markets = [Simulated.of(name, run_market(name, tmp_path / name)) for name in SIMULATED]

    errors = [market.rmse(market.pairs["c2b_pct"] / 100) for market in markets]

    assert np.mean(np.divide(errors, GPBOOST_RMSE)) <= 1.03
    assert all(0.74 <= market.coverage <= 0.86 for market in markets)


def test_a_drifting_market_beats_any_fixed_smoothing(tmp_path):
    result = run_market("display-ads", tmp_path)

    scores = drifting_scores(result)
    assert scores["ours"] < scores["best smoothing in hindsight"]
    # Three clicks and no booking, the last in April, in a city that has since risen to 70%.
    stale = result["conversion_forecast"].query("hotel_id == '4' and advertiser_id == '4'")
    assert stale["c2b_pct"].item() < 40


def test_late_bookings_leave_the_forecast_as_it_should_be(case):
    scores = bids_accuracy.late_bookings(case)

    assert scores["twelve daily exports"] == pytest.approx(1, abs=0.07)
    assert scores["one export and the setting"] == pytest.approx(1, abs=0.07)


def test_breaks_are_named_and_cut(case):
    scores = bids_accuracy.breaks(case)

    assert scores["named, of two"] == 2
    assert max(scores["kept by the pair"], scores["kept by the advertiser"]) <= 0.4
    assert scores["kept by the rest"] >= 0.93
    assert scores["open alerts when sound"] <= 1


def test_a_signal_cuts_the_error(case, has_pauses):
    assert bids_accuracy.signal(case)["with / without"] <= (0.93 if has_pauses else 0.85)


def test_the_plan_wins_most_of_the_possible_gain(case, has_pauses):
    scores = bids_accuracy.budget(case)

    assert scores["share of the best gain"] >= (0.82 if has_pauses else 0.92)
    assert 0.9 <= scores["spend"] <= 1.07


def test_the_week_is_close(case, has_pauses):
    scores = bids_accuracy.week(case)

    assert scores["mean error of daily clicks"] <= (0.056 if has_pauses else 0.05)
    assert abs(scores["error of total bookings"]) <= 0.08
