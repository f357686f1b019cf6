import numpy as np
import pandas as pd
import pytest

from pricing_assets.listings.revenue.season import Season


@pytest.mark.parametrize("seed", range(5))
def test_months_add_up_to_the_year_and_never_overfill(seed):
    random = np.random.default_rng(seed)
    dates = pd.date_range("2025-07-01", "2026-06-30")
    by_month = random.lognormal(0, [1, 0.3, 0.1], (13, 3))[dates.month]
    season = Season(pd.DataFrame(by_month, dates, ["demand", "nightly", "monthly"]), "prices")
    years = np.array([0, 1, 120, 255, 360])
    nights, levels = season.by_month(years, pd.Series([False, True, False, True, False]))
    np.testing.assert_allclose(nights.sum(axis=1), years)
    np.testing.assert_allclose((nights * levels).sum(axis=1), years)
    assert (nights <= season.months.days_in_month.to_numpy() + 0.01).all()
    prices = season.nights["nightly"][season.months].to_numpy()
    np.testing.assert_allclose(levels[2] / levels[2, 0], prices / prices[0])
