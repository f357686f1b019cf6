import shutil

import numpy as np
import pandas as pd
import pytest

from pricing_assets.listings.nights.calendars import Calendar, label_runs, runs_of
from pricing_assets.listings.nights.curves import level_from
from pricing_assets.listings.nights.demand import Bookings, fit_demand
from pricing_assets.listings.nights.reviews import review_season
from pricing_assets.listings.nights.swing import learn_swing
from pricing_assets.listings.simulation.city import write_download
from pricing_assets.listings.simulation.stays import EVENTS, season_effect
from pricing_assets.pipeline.charts import png
from pricing_assets_tests.listings.nights.cities import (
    DAY,
    build_city,
    build_nights,
    listings_of,
    open_nights,
    write_files,
)
from pricing_assets_tests.support import shared_data

DATES = pd.date_range(DAY, periods=365)


@pytest.fixture(scope="module")
def austin(tmp_path_factory):
    root = tmp_path_factory.mktemp("austin")
    write_download(root / "in")
    return build_nights(root, range(100_001, 101_501))


def test_the_samples_season_and_weekend_are_recovered_without_prices(austin):
    nights = austin["market_calendar"]
    assert set(nights["basis"]) == {"availability and reviews"}
    truth = season_effect(pd.DatetimeIndex(nights["date"]))
    assert np.corrcoef(truth, np.log(nights["season_factor"]))[0, 1] > 0.95
    by_weekday = nights.groupby(nights["date"].dt.day_name())["weekday_factor"].first()
    assert set(by_weekday.nlargest(2).index) == {"Friday", "Saturday"}


def test_the_samples_events_are_found_and_no_others(austin):
    found = austin["market_events"]
    assert len(found) == len(EVENTS)
    for event, (first, last) in zip(found.itertuples(), EVENTS, strict=True):
        assert abs((event.first_date.date() - first).days) <= 1
        assert abs((event.last_date.date() - last).days) <= 2
        assert event.premium_pct > 10


def test_the_factors_multiply_out_and_the_first_four_weeks_average_one(austin):
    nights = austin["market_calendar"]
    parts = nights[["season_factor", "weekday_factor", "event_factor", "lead_time_factor"]]
    assert parts.prod(axis=1).to_numpy() == pytest.approx(nights["price_factor"], abs=3e-4)
    assert np.log(nights["price_factor"][:28]).mean() == pytest.approx(0, abs=1e-3)
    assert (nights["event_factor"][~nights["is_event"]] == 1).all()


def test_demand_beats_lead_time_alone_and_is_drawn(austin):
    [score] = austin["nightly_scores"].itertuples()
    assert score.value < score.baseline_value
    heat_map, _ = austin.reports["market_calendar"].plots
    assert any("Oct" in text.get_text() and "%" in text.get_text() for text in heat_map.texts)
    assert png(heat_map).startswith(b"\x89PNG")


def calendar_of(is_open, hosts):
    listings = pd.DataFrame({"host_id": hosts, "listing_id": range(len(hosts))})
    return Calendar(DAY, DATES, listings, is_open, ~is_open, None)


def ordinary_year(seed, count=800):
    """Stays of three nights, which thin out with lead time and have no season."""
    arrives = np.random.default_rng(seed).random((count, 365)) < 0.2 / (1 + np.arange(365) / 20)
    return ~(arrives | np.roll(arrives, 1, axis=1) | np.roll(arrives, 2, axis=1))


def demand_of(is_open, hosts=None):
    hosts = np.arange(len(is_open)) if hosts is None else hosts
    return fit_demand(Bookings.count(calendar_of(is_open, hosts)), DATES, None)


def test_chance_seldom_makes_an_event():
    years = [ordinary_year(seed, count) for seed in range(10) for count in (50, 300, 1500)]
    assert sum(demand_of(year).is_event.any() for year in years) <= 2


def test_walls_dormant_listings_and_long_blocks_are_not_demand():
    is_open = ordinary_year(0)
    is_open[:150, 90:], is_open[150:300, 180:], is_open[300:400] = False, False, False
    is_open[400:500, 200:260] = False
    demand = demand_of(is_open)
    assert not demand.is_event.any()
    assert np.ptp(demand.season) < 0.5


def test_one_agency_makes_no_event_but_as_many_hosts_do():
    is_open = ordinary_year(1)
    is_open[:200, 250:254] = False
    assert not demand_of(is_open, np.arange(800).clip(199)).is_event.any()
    assert np.flatnonzero(demand_of(is_open).is_event).tolist() == [250, 251, 252, 253]


def test_growth_and_lockdowns_are_no_season():
    days = pd.date_range("2018-01-01", DAY)
    reviews = pd.Series(20 * 1.5 ** (np.arange(len(days)) / 365), days)
    reviews["2020-03-15":"2021-04-30"] *= 0.1
    assert np.ptp(review_season(reviews, DATES)) < 0.03
    reviews[days.month == 7] *= 2
    assert DATES[review_season(reviews, DATES).argmax()].month == 7
    assert review_season(reviews[-200:], DATES) is None


def test_a_season_from_few_reviews_is_drawn_towards_flat():
    days = pd.date_range("2022-01-01", DAY)
    reviews = pd.Series(np.where(days.month == 7, 2.0, 1.0), days)
    few, many = (np.ptp(review_season(n * reviews / reviews.sum(), DATES)) for n in (200, 1e6))
    assert 0.2 < few / many < 0.4
    assert many == pytest.approx(1.5 * np.log(2), rel=0.15)


@pytest.mark.parametrize("seed", range(5))
def test_painting_runs_gives_back_their_flags(seed):
    flags = np.random.default_rng(seed).random((6, 9)) < 0.6
    assert ((label_runs(flags.shape, *runs_of(flags)) > 0) == flags).all()


@pytest.fixture(scope="module")
def priced(tmp_path_factory):
    """Weekends are 20% dearer. A festival is 60% dearer by the park and 10% elsewhere."""
    random = np.random.default_rng(0)
    by_park = np.arange(400) % 2 == 0
    is_festival = (DATES >= "2024-07-10") & (DATES <= "2024-07-14")
    factors = np.where(np.isin(DATES.day_of_week, (4, 5)), 1.2, 1)
    factors = factors * np.where(is_festival, np.where(by_park, 1.6, 1.1)[:, None], 1)
    prices = 100 * factors * random.lognormal(0, 0.03, factors.shape)
    prices *= random.lognormal(0, 0.2, (400, 1))
    prices[300:] = prices[300:, :1]
    # The dearest places sell out in May, which would drag a plain mean down.
    is_open = ~((prices[:, :1] > 105) & (DATES.month == 5))
    listings = listings_of(400, neighbourhood=np.where(by_park, "Park", "Docks"))
    return build_city(tmp_path_factory.mktemp("priced"), listings, is_open, prices, pace_pct=0)


def test_calendar_prices_give_the_factors_of_hosts_who_vary_them(priced):
    nights = priced["market_calendar"].set_index("date")
    assert set(nights["basis"]) == {"calendar prices"}
    weekday = nights["weekday_factor"]
    assert weekday["2024-03-01"] / weekday["2024-03-04"] == pytest.approx(1.2, abs=0.01)
    assert nights["season_factor"].between(0.98, 1.02).all()
    [event] = priced["market_events"].itertuples()
    assert (f"{event.first_date:%F}", f"{event.last_date:%F}") == ("2024-07-10", "2024-07-14")
    assert event.premium_pct == pytest.approx(100 * (np.sqrt(1.6 * 1.1) - 1), abs=2)


def test_a_short_event_does_not_set_the_heat_maps_colours(priced):
    heat_map, _ = priced.reports["market_calendar"].plots
    _, highest = heat_map.axes[0].collections[0].get_clim()
    assert highest == pytest.approx(20, abs=2)  # the weekends' premium


def test_factors_differ_by_part_of_town(priced):
    event = priced["nightly_prices"].set_index(["listing_id", "date"])["event_factor"]
    assert 1.5 < event["100", "2024-07-12"] < 1.6
    assert 1.1 < event["101", "2024-07-12"] < 1.18


def test_scores_beat_their_baselines_and_ranges_cover_four_prices_in_five(priced):
    errors = priced["nightly_scores"].query("metric == 'RMSE of log price'")
    assert len(errors) == 2 and (errors["value"] < errors["baseline_value"]).all()
    nights = priced["nightly_prices"].query("is_available")
    is_covered = nights["price"].between(nights["price_low"], nights["price_high"])
    assert is_covered.mean() == pytest.approx(0.8, abs=0.005)


@pytest.mark.parametrize(
    ("patterns", "n_nights"),
    [(["x"], 365), (["."], 365), ([".x.", "x."], 3), (["."], 1), (["..xx.", "x."], 30)],
)
def test_tiny_and_odd_calendars_get_modest_factors(tmp_path, patterns, n_nights):
    is_open = open_nights(*patterns, n_nights=n_nights)
    city = build_city(tmp_path, listings_of(len(patterns)), is_open)
    assert len(city["nightly_prices"]) == is_open.size
    assert city["market_calendar"]["price_factor"].between(0.85, 1.25).all()
    assert city["market_events"].empty
    [basis] = set(city["market_calendar"]["basis"])
    assert basis.startswith("availability" if len(patterns) > 1 else "other cities")


def test_a_calendar_of_a_few_listings_does_not_speak_for_the_city(tmp_path):
    is_open = ordinary_year(0, 40)
    is_open[:, 200:204] = False
    write_files(tmp_path / "in", listings_of(40), is_open)
    listings_of(400).to_csv(tmp_path / "in" / f"{DAY:%F}" / "listings.csv", index=False)
    city = build_nights(tmp_path, range(100, 500))
    check = city.checks["calendar_covers_city"]
    assert (check.value, check.passed) == (90, False)
    assert city["market_events"].empty
    assert city["market_calendar"]["basis"][0].startswith("other cities")
    nights = city["nightly_prices"]
    assert len(nights) == 400 * 365 and nights["is_available"].count() == is_open.size


SEASON = 0.05 * np.cos(2 * np.pi * (np.arange(365) - 196) / 364)


def swing_from(days, scale, trend=0.0):
    days = pd.DatetimeIndex(days)
    levels = [level_from(day, DATES, scale * SEASON) for day in days]
    moves = {"earlier": days[:-1], "later": days[1:], "n_hosts": 500}
    moves["move"] = np.diff(levels + trend * (days - DAY).days / 365)
    return learn_swing(pd.DataFrame(moves), DATES, SEASON, 0 * SEASON)


@pytest.mark.parametrize(("scale", "trend"), [(0.6, 0), (3, 0), (3, 0.1)])
def test_quarterly_snapshots_show_the_seasons_size_beside_a_trend(scale, trend):
    swing = swing_from(pd.date_range("2021-07-01", periods=12, freq="QS"), scale, trend)
    assert swing.is_measured and swing.low < scale < swing.high < swing.low + 0.5
    assert swing.scale == pytest.approx(scale, abs=0.15)


@pytest.mark.parametrize("days", [["2024-07-01"], ["2023-07-03", "2024-07-01"]])
def test_one_time_of_year_leaves_the_usual_size_and_a_wide_range(days):
    swing = swing_from(days, 3)
    assert (swing.scale, swing.is_measured) == (1, False)
    assert (swing.low, swing.high) == pytest.approx((0.67, 2.7), abs=0.05)


@pytest.mark.slow
def test_bostons_two_downloads_give_the_season_that_its_prices_show(tmp_path):
    for name in ("boston/2024-06-22", "boston-spring/2025-03-15"):
        shutil.copytree(shared_data(f"downloads/{name}"), tmp_path / "in" / name[-10:])
    nights = build_nights(tmp_path, [])["market_calendar"].set_index("date")
    season, price = nights["season_factor"], nights["price_factor"]
    assert 1.13 < season["2025-06-19":][:28].mean() / season["2025-03-15":][:28].mean() < 1.27
    assert price["2026-02"].mean() <= 0.85 * price["2025-07"].mean()


def test_a_stray_date_does_not_stretch_the_year(tmp_path):
    write_files(tmp_path / "in", listings_of(3), open_nights(".", ".", "."))
    with (tmp_path / "in" / f"{DAY:%F}" / "calendar.csv").open("a") as file:
        file.write("100,2058-01-01,t,\n")
    assert len(build_nights(tmp_path, [100, 101, 102])["market_calendar"]) == 365


@pytest.mark.slow
def test_bostons_marathon_and_winter_are_found(tmp_path):
    (tmp_path / "in").symlink_to(shared_data("downloads/boston/2024-06-22"))
    nights = build_nights(tmp_path, [])["market_calendar"].set_index("date")
    assert "2025-04-18" <= f"{nights['price_factor'].idxmax():%F}" <= "2025-04-21"
    assert nights["season_factor"].idxmin().month in (1, 2)


@pytest.mark.slow
def test_the_shipped_constants_are_the_fitted_ones_and_meet_their_targets():
    from benchmarks import nights_accuracy, nights_fit
    from pricing_assets.listings.nights import inferred

    shared_data("downloads")
    assert nights_accuracy.main(["hidden"]) == 0
    downloads = [nights_fit.read_download(name) for name in nights_fit.DOWNLOADS]
    fitted = nights_fit.fit_coefficients(
        [d.signals for d in downloads], [d.prices.mean_by_night() for d in downloads]
    )
    assert fitted == pytest.approx(inferred.COEFFICIENTS, abs=0.002)
    assert nights_fit.fit_sensitivities(downloads) == pytest.approx(
        inferred.SENSITIVITIES, abs=0.02
    )


def test_a_quote_for_a_stay_is_restated_as_a_nightly_price(tmp_path):
    listings = listings_of(
        20,
        price=[150, 80, 70, *[100] * 17],
        price_quote_checkin_date=["2024-07-10", "2024-01-01", *[None] * 17, "2031-01-01"],
        price_quote_checkout_date=["2024-07-12", "2024-01-29", *[None] * 17, "2031-01-03"],
        price_quote_raw=["{", '{"quote": {"discount_amount": "560.00"}}', *[None] * 18],
    )
    prices = np.tile(1000 + np.arange(365) % 3 + 500 * (DATES.month == 7), (20, 1))
    city = build_city(tmp_path, listings, np.ones((20, 365), bool), prices)
    assert city["raw_listings"]["price"][:3].tolist() == [150, 80, 70]
    restated = city["price_recommendations"]["price"]
    assert restated.tolist() == pytest.approx([100, 100, 70, *[100] * 17], rel=0.05)
    nights = city["nightly_prices"].set_index(["listing_id", "date"])["recommended_price"]
    assert nights["100"]["2024-07-10":"2024-07-11"].mean() == pytest.approx(150, abs=0.1)
