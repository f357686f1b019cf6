import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError

from pricing_assets.listings.bins.choice import choose_bins
from pricing_assets.listings.bins.edges import OUTSIDE, bin_of, round_edges
from pricing_assets.listings.bins.settings import BinSettings
from pricing_assets_tests.support import shared_data


def test_bins_are_right_closed_and_the_first_includes_its_lower_edge():
    prices = [99.99, 100, 150, 150.01, 200, 200.01, np.nan]
    assert bin_of(prices, [100, 150, 200]).tolist() == [OUTSIDE, 0, 0, 1, 1, OUTSIDE, OUTSIDE]


def test_manhattan_has_the_reference_counts():
    listings = pd.read_csv(shared_data("listings/nyc/AB_NYC_2019.csv.gz"))
    prices = listings.loc[listings["neighbourhood_group"] == "Manhattan", "price"]
    bins = bin_of(prices, range(100, 501, 50))
    counts = np.bincount(bins[bins != OUTSIDE])
    assert counts.tolist() == [5776, 3912, 2193, 1292, 647, 510, 233, 289]


@pytest.mark.parametrize("median", [0.04, 3, 27, 110, 950, 16_000, 1_400_000])
def test_default_bins_are_eight_round_and_even_in_any_currency(median):
    prices = median * np.random.default_rng(0).lognormal(0, 0.7, 3000)
    edges = round_edges(prices)
    counts = np.bincount(bin_of(prices, edges))
    assert len(counts) == 8
    assert counts.min() > 0.4 * counts.mean()
    for edge in edges:
        digits = f"{edge:.9e}".split("e")[0].replace(".", "").rstrip("0")
        assert len(digits) <= 2 or digits[1:] in ("25", "75")


@pytest.mark.parametrize("seed", range(40))
def test_ties_leave_no_bin_empty_and_no_price_outside(seed):
    random = np.random.default_rng(seed)
    values = random.lognormal(4, seed % 3 + 0.01, random.integers(1, 15)).round(2) + 0.01
    prices = random.choice(values, 200, p=random.dirichlet(np.full(len(values), 0.4)))
    edges = round_edges(prices)
    counts = np.bincount(bin_of(prices, edges), minlength=len(edges) - 1)
    assert len(counts) == min(8, len(set(prices)))
    assert counts.min() > 0


@pytest.mark.parametrize("edges", [[100, 100, 200], [300, 200, 100], [-1, 5, 9], [100]])
def test_edges_that_make_no_bins_are_refused(edges):
    with pytest.raises(ValidationError, match="bin_edges"):
        BinSettings(bin_edges=edges)


def test_credit_for_near_misses_moves_the_choice_towards_the_bulk():
    shares = np.array([[0.35, 0.05, 0.28, 0.32], [0, 0, 1, 0]], dtype=np.float32)
    assert choose_bins(shares, 0).tolist() == [0, 2]
    assert choose_bins(shares, 0.3).tolist() == [3, 2]
    assert choose_bins(shares, 1)[1] == 2
