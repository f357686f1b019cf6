import numpy as np
import pandas as pd
import pytest

from pricing_assets.listings.revenue import forecast, history, occupancy
from pricing_assets.listings.revenue.settings import OccupancySettings

DAY = pd.Timestamp("2024-06-01")
DEFAULTS = OccupancySettings()


def ago(days):
    return DAY - pd.to_timedelta(days, unit="D")


def listings(**columns):
    rows = pd.DataFrame(columns).assign(snapshot_date=DAY)
    missing = dict.fromkeys(forecast.COLUMNS, np.nan) | {"listing_id": rows.index.astype(str)}
    return rows.assign(**{name: value for name, value in missing.items() if name not in rows})


def test_nights_follow_inside_airbnbs_formula_and_its_settings():
    rows = listings(number_of_reviews_ltm=[0, 10, 10, 50, 2], minimum_nights=[1, None, 5, 1, 30])
    assert occupancy.nights_last_year(rows, DEFAULTS).tolist() == [0, 60, 100, 255, 120]
    other = OccupancySettings(review_rate_pct=80, average_stay_nights=4, max_booked_nights=300)
    assert occupancy.nights_last_year(rows, other).tolist() == [0, 50, 62.5, 250, 75]


def test_more_reviews_than_a_year_of_long_stays_holds_were_nightly_ones():
    rows = listings(
        number_of_reviews_ltm=[28.0, 3, 2],
        number_of_reviews=[35.0, 4, 2],
        minimum_nights=[28, 28, 365],
        first_review=ago(420),
        last_review=ago(130),
    )
    assert occupancy.nights_last_year(rows, DEFAULTS).tolist() == [168, 168, 255]
    turned, always, _ = forecast_of(rows)["expected_nights"]
    assert turned == pytest.approx(always, rel=0.05)


def test_a_summary_file_gets_last_years_reviews_from_what_it_has():
    rows = listings(
        number_of_reviews=[0, 40, 6, 25, 50, 50, None],
        reviews_per_month=[None, 1, 1, 25 * 30 / 730, 2, None, None],
        last_review=ago([None, 400, 10, 0, None, None, None]),
    )
    found = occupancy.reviews_last_year(rows).tolist()
    assert found == pytest.approx([0, 0, 6, 13, 24, np.nan, np.nan], nan_ok=True)


def test_ids_date_the_listings_that_have_no_review_despite_one_wrong_date():
    ages = np.linspace(1000, 10, 100)
    ages[95], ages[[5, 90]] = 5000, np.nan
    rows = listings(first_review=ago(ages.round()))
    assert history.days_listed(rows)[[5, 90]].tolist() == [940, 90]
    shuffled = rows.assign(listing_id=np.random.default_rng(0).permutation(100).astype(str))
    assert history.days_listed(shuffled).isna().all()


def test_a_backdated_listing_knows_nothing_of_what_followed():
    rows = listings(first_review=ago([900, 100]), availability_365=0)
    dates = ago([900, 500, 380, 365, 364, 0, 100])
    reviews = pd.DataFrame({"listing_id": list("0000001"), "date": dates, "n_reviews": 2})
    [past] = history.backdated(rows, reviews, ago(365)).itertuples()
    assert (past.number_of_reviews, past.number_of_reviews_ltm, past.number_of_reviews_l30d) == (
        8,
        6,
        4,
    )
    assert (past.last_review, past.next_reviews) == (ago(365), 4)
    assert np.isnan(past.availability_365)


def forecast_of(rows):
    pace, shipped = forecast.ReviewPace(1, 20, 3), forecast.shipped_coefficients()
    return forecast.forecast(rows.assign(nightly_rate=100), pace, DEFAULTS, shipped)


@pytest.mark.parametrize("last_30_days", [np.nan, 0, 1])
def test_more_reviews_never_foretell_fewer_nights(last_30_days):
    rows = listings(
        number_of_reviews_ltm=np.arange(1.0, 90),
        number_of_reviews=100,
        number_of_reviews_l30d=last_30_days,
        first_review=ago(1200),
        last_review=ago(20),
    )
    found = forecast_of(rows)
    assert found["expected_nights"].is_monotonic_increasing
    assert found["expected_nights"].iloc[0] < 120 < 200 < found["expected_nights"].iloc[-1] <= 255
    assert (found["revenue_low"] <= found["typical_revenue"]).all()
    assert (found["typical_revenue"] <= found["revenue_high"]).all()


def test_young_listings_are_scaled_up_and_closed_ones_down():
    rows = listings(
        number_of_reviews_ltm=6,
        number_of_reviews=[20, 6, 20],
        first_review=ago([1200, 60, 1200]),
        last_review=ago([50, 10, 50]),
        availability_365=[200, 200, 0],
    )
    usual, young, closed = forecast_of(rows)["expected_nights"]
    assert closed < 36 < young / 3
    assert 25 < usual < 70


def test_a_silence_counts_for_less_when_the_whole_city_is_quiet():
    def city(silence):
        return listings(
            number_of_reviews_ltm=np.full(200, 12.0),
            number_of_reviews=40,
            first_review=ago(1200),
            last_review=ago(silence),
        ).assign(nightly_rate=1)

    in_summer, in_winter = (
        forecast.forecast(
            city(60),
            forecast.ReviewPace.of(city(others)),
            DEFAULTS,
            forecast.shipped_coefficients(),
        )["expected_nights"][0]
        for others in (15, 60)
    )
    assert in_winter > 1.1 * in_summer


def test_a_city_learns_from_its_own_past_in_part():
    past = listings(
        number_of_reviews_ltm=np.full(2000, 10.0),
        number_of_reviews=30,
        first_review=ago(1200),
        last_review=ago(20),
        next_reviews=np.random.default_rng(0).poisson(30, 2000),
    ).assign(nightly_rate=1)
    pace = forecast.ReviewPace.of(past)
    shipped, local = (
        forecast.forecast(past, pace, DEFAULTS, each)["expected_nights"].mean()
        for each in (forecast.shipped_coefficients(), forecast.local_coefficients(past))
    )
    assert shipped + 30 < local < 180
