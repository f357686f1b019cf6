import numpy as np
import pandas as pd
import pytest

from pricing_assets.conversion.features.tables import LAG_COLUMNS
from pricing_assets_tests.conversion.markets import PAIR, features_of, metrics_of, small_market


def pandas_features(metrics):
    """Every pair on every calendar day, by shifting wide tables."""
    days = pd.date_range(metrics["date"].min(), metrics["date"].max() + pd.Timedelta(days=1))
    wide = metrics.pivot(index="date", columns=PAIR).fillna(0).reindex(days).rename_axis("date")
    clicks = wide["n_clickouts"]
    bookings = np.minimum(wide["n_bookings"], clicks)
    series = {"n_clickouts": clicks, "n_bookings": bookings, "c2b_pct": 100 * bookings / clicks}
    features = {"probability_of_booking": ((bookings > 0).cumsum() / (clicks > 0).cumsum()).shift()}
    for name, values in series.items():
        before = values.shift(2).replace(0, np.nan)
        features[f"{name}_lag_1d"] = values.shift()
        features[f"{name}_lag_3d_mean"] = values.shift().rolling(3, min_periods=1).mean()
        features[f"{name}_lag_3d_sd"] = values.shift().rolling(3, min_periods=2).std()
        features[f"{name}_lag_change"] = (values.shift() - before) / before
    return pd.DataFrame({name: values.stack(PAIR) for name, values in features.items()})


def test_lags_equal_an_independent_pandas_version(tmp_path):
    metrics, hotels, _ = small_market(n_hotels=20, n_days=10)
    metrics = metrics[metrics["date"] != "2023-08-05"].reset_index(drop=True)
    metrics.loc[::17, "n_clickouts"] = 0
    metrics.loc[::23, "n_bookings"] += 50

    ours = features_of(tmp_path, metrics, hotels).set_index(["date", *PAIR])

    assert len(ours) == len(metrics) + len(metrics[PAIR].drop_duplicates())
    expected = pandas_features(metrics).loc[ours.index]
    assert set(expected) == {"probability_of_booking", *(column.name for column in LAG_COLUMNS)}
    np.testing.assert_allclose(ours[expected.columns], expected, atol=1e-5)
    assert (ours["weekday"] == ours.index.get_level_values("date").day_of_week + 1).all()


def test_clickouts_of_5_5_2_give_the_published_features(tmp_path):
    metrics = metrics_of((1, "h", "a", 5, 0), (2, "h", "a", 5, 1), (3, "h", "a", 2, 0))

    fourth_day = features_of(tmp_path, metrics).iloc[-1]

    assert list(fourth_day.filter(like="n_clickouts_lag")) == pytest.approx([2, 4, 1.732051, -0.6])
    assert fourth_day["probability_of_booking"] == pytest.approx(1 / 3)


def test_the_profile_equals_pandas(ordinary):
    metrics, hotels, _ = small_market()
    rows = metrics.merge(hotels).assign(rate=lambda r: 100 * r["n_bookings"] / r["n_clickouts"])
    profile = ordinary["conversion_profile"].set_index(["dimension", "level"])
    levels = {
        "stars": rows["stars"].astype(str),
        "weekday": rows["date"].dt.day_name(),
        "date": rows["date"].astype(str),
        "advertiser": rows["advertiser_id"],
    }

    for dimension, level in levels.items():
        groups = rows.assign(level=level).groupby("level")
        once = rows.assign(level=level).drop_duplicates(["level", "hotel_id"]).groupby("level")
        expected = {
            "n_hotels": once.size(),
            "rating_mean": once["rating"].mean(),
            "n_clickouts_sd": groups["n_clickouts"].std(),
            "c2b_pct_mean": groups["rate"].mean(),
            "zero_share": groups["rate"].agg(lambda rate: (rate == 0).mean()),
        }
        for name, values in expected.items():
            np.testing.assert_allclose(profile.loc[dimension, name], values, atol=1e-5)
