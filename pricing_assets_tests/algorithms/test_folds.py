import numpy as np
import pandas as pd

from pricing_assets.algorithms.folds import group_folds, group_keys


def test_a_group_stays_in_one_fold_whatever_the_other_rows():
    hosts = np.random.default_rng(0).integers(0, 300, 2000).astype(str)
    folds = group_folds(hosts, 5)
    assert pd.Series(folds).groupby(hosts).nunique().max() == 1
    assert np.array_equal(group_folds(hosts[::-3], 5), folds[::-3])


def test_folds_are_even_although_the_ids_have_a_pattern():
    sizes = np.bincount(group_folds([str(5 * host) for host in range(10_000)], 5))
    assert sizes.min() > 1850
    assert sizes.max() < 2150


def test_a_row_without_a_group_is_its_own_group():
    hosts = pd.Series([None] * 500 + ["7"], dtype="str")
    ids = np.arange(501).astype(str)
    assert len(set(group_keys(hosts))) == len(set(group_keys(hosts, ids))) == 501
    assert np.array_equal(group_folds(hosts[::-1], 5, ids[::-1])[::-1], group_folds(hosts, 5, ids))


def test_no_rows_give_no_folds():
    assert len(group_folds([], 5)) == 0
