import pytest

from benchmarks import revenue_accuracy
from pricing_assets_tests.support import shared_data


@pytest.mark.slow
def test_bostons_next_year_is_forecast_far_better_than_by_repeating_the_last():
    shared_data("downloads/boston")
    assert revenue_accuracy.score_next_year()["ratio"] <= 0.8
