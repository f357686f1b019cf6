import pandas as pd
import pytest

from pricing_assets.conversion.simulate import write_market


def test_the_sample_resembles_the_published_market(tmp_path):
    write_market(tmp_path)

    metrics, hotels = (pd.read_csv(tmp_path / f"{name}.csv") for name in ("metrics", "hotels"))
    assert sum(file.stat().st_size for file in tmp_path.iterdir()) < 1_000_000
    assert (metrics["ymd"].min(), metrics["ymd"].max()) == (20230801, 20230810)
    assert (len(hotels), hotels["rating"].isna().sum()) == (224, 1)
    rate = 100 * metrics["n_bookings"] / metrics["n_clickouts"]
    sizes = [
        len(metrics),
        len(metrics.groupby(["hotel_id", "advertiser_id"])),
        hotels["city_id"].nunique(),
    ]
    assert sizes == pytest.approx([10_292, 2040, 86], rel=0.1)
    moments = [
        f(x)
        for x in (metrics["n_clickouts"], metrics["n_bookings"], rate)
        for f in (pd.Series.mean, pd.Series.std)
    ]
    assert moments == pytest.approx([13.4, 41, 0.33, 1.25, 2.41, 9.79], rel=0.15)
    assert (rate == 0).mean() == pytest.approx(0.83, abs=0.02)
