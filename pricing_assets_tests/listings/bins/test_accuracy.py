import pytest

from benchmarks.bins_accuracy import NEW_YORK, outcomes
from pricing_assets_tests.support import shared_data


@pytest.mark.slow
def test_the_bins_of_held_out_manhattan_hosts():
    right = outcomes(shared_data(NEW_YORK), fold=0).mean()
    assert right["forest"] >= 0.46
    assert right["forest, within one bin"] >= 0.79
    assert right["baseline"] == pytest.approx(0.413, abs=0.001)
