import numpy as np
import pytest

from pricing_assets.algorithms.forest.binning import MISSING, bin_features


@pytest.mark.parametrize("seed", range(12))
def test_comparing_codes_equals_comparing_values(seed):
    random = np.random.default_rng(seed)
    values = np.round(random.lognormal(0, 2, 1500), seed % 4)
    values[random.random(1500) < 0.1] = np.nan
    binned = bin_features(values[:, None])
    codes, thresholds = binned.codes[0], binned.thresholds[0]
    assert np.array_equal(codes == MISSING, np.isnan(values))
    assert np.array_equal(codes[:, None] <= np.arange(MISSING), values[:, None] <= thresholds)


def test_up_to_255_values_each_have_a_code():
    values = np.repeat(np.arange(255.0) ** 2, np.arange(1, 256))
    assert len(np.unique(bin_features(values[:, None]).codes)) == 255


def test_more_values_share_the_codes_evenly():
    values = np.random.default_rng(0).lognormal(size=(25_500, 1))
    sizes = np.bincount(bin_features(values).codes[0])
    assert len(sizes) == 255
    assert np.ptp(sizes) <= 2
