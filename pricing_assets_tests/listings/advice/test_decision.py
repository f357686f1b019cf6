from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from pricing_assets.listings.advice.decision import advise
from pricing_assets.listings.advice.quote import advise_quotes
from pricing_assets.listings.advice.wording import explanations

TODAY = pd.Timestamp("2025-06-19")
LAST_WINTER = TODAY - pd.Timedelta(days=200)
USUAL = {
    "listing_id": "a",
    "snapshot_date": TODAY,
    "price": 200.0,
    "recommended_price": 200.0,
    "price_low": 125.0,
    "price_high": 320.0,
    "is_placeholder": False,
    "is_untried": False,
    "minimum_nights": 2.0,
    "minimum_nights_avg_ntm": np.nan,
    "expected_nights": 150.0,
    "has_availability": True,
    "availability_30": 15.0,
    "availability_60": 30.0,
    "availability_365": 250.0,
    "number_of_reviews": 60.0,
    "number_of_reviews_ltm": 25.0,
    "number_of_reviews_l30d": 0.0,
    "reviews_per_month": 2.0,
    "last_review": TODAY - pd.Timedelta(days=10),
    **dict.fromkeys(("host_base_price", "host_min_price", "host_max_price"), np.nan),
}
NO_SETTINGS = SimpleNamespace(rows=lambda *_, **__: [])
FULL = {"availability_30": 0.0, "availability_60": 2.0}
SLOW = {"expected_nights": 60.0, "availability_30": 28.0, "availability_60": 55.0}
ASLEEP = {"number_of_reviews_ltm": 0.0, "last_review": TODAY - pd.Timedelta(days=700)}
ASLEEP |= {"expected_nights": 5.0}


def listings(*changes):
    return pd.DataFrame([USUAL | change for change in changes])


def peers(rows, **changes):
    return listings(*[changes] * len(rows)).set_axis(rows.index)


def advised(change, **of_comparables):
    rows = listings(change)
    found = advise(rows, peers(rows, **of_comparables))
    return found.assign(explanation=explanations(found)).iloc[0]


MONTHLY = {"minimum_nights_avg_ntm": 30.0}


@pytest.mark.parametrize(
    ("price", "change", "demand", "verdict", "advised_price"),
    [
        (205, {}, "usual", "hold", 205),
        (175, {}, "usual", "hold", 175),
        (150, {}, "usual", "consider raising", 159),
        (120, {}, "usual", "raise", 133),
        (300, {}, "usual", "consider lowering", 277),
        (400, {}, "usual", "lower", 348),
        (120, FULL, "strong", "raise", 133),
        (150, {"expected_nights": 230.0}, "strong", "consider raising", 159),
        (400, FULL, "strong", "keep premium", 400),
        (300, {"availability_60": 12.0}, "strong", "keep premium", 300),
        (240, SLOW, "weak", "consider lowering", 231),
        (400, SLOW, "weak", "lower", 348),
        (140, SLOW, "weak", "hold", 140),
        (120, SLOW, "weak", "check listing", 120),
        (140, {"availability_60": 45.0, "expected_nights": 180.0}, "usual", "hold", 140),
        (170, FULL | ASLEEP, "dormant", "hold", 170),
        (210, ASLEEP, "dormant", "consider lowering", 200),
        (400, ASLEEP, "dormant", "lower", 325),
        (400, FULL | {"expected_nights": 12.0}, "blocked", "lower", 348),
        (300, FULL | {"last_review": LAST_WINTER}, "blocked", "hold", 300),
        (200, FULL | {"availability_60": 1.0, "availability_365": 1.0}, "blocked", "hold", 200),
        (120, FULL | {"availability_365": 0.0}, "blocked", "not bookable", 120),
        (300, SLOW | MONTHLY, "weak", "consider lowering", 277),
        (120, MONTHLY, "unknown", "raise", 133),
        (
            140,
            {"expected_nights": 60.0, "number_of_reviews": 2.0},
            "unknown",
            "consider raising",
            150,
        ),
        (39, FULL, "strong", "check listing", 39),
        (600, SLOW, "weak", "check listing", 600),
        (np.nan, {}, "usual", "no price", 200),
    ],
)
def test_the_price_moves_a_fifth_of_its_gap_as_demand_allows(
    price, change, demand, verdict, advised_price
):
    row = advised({"price": float(price), **change})
    assert (row["demand"], row["verdict"], row["advised_price"]) == (demand, verdict, advised_price)


@pytest.mark.parametrize(
    ("own", "verdict", "advised_price", "words"),
    [
        ({"host_base_price": 300.0}, "raise", 300, "base price of 300 stands; the advice was 159."),
        ({"host_base_price": 150.0}, "hold", 150, "base price of 150 stands"),
        ({"host_min_price": 170.0}, "raise", 170, "lowest price of 170 stands"),
        ({"host_max_price": 145.0}, "consider lowering", 145, "highest price of 145 stands"),
        ({"host_max_price": 400.0}, "consider raising", 159, "Try a step up to 159"),
    ],
)
def test_the_hosts_own_prices_win(own, verdict, advised_price, words):
    row = advised({"price": 150.0, **own})
    assert (row["verdict"], row["advised_price"]) == (verdict, advised_price)
    assert words in row["explanation"]


def test_a_closed_calendar_says_why_nights_are_still_expected():
    busy, idle = (advised({"availability_365": 0.0} | change) for change in ({}, ASLEEP))
    assert busy["verdict"] == idle["verdict"] == "not bookable"
    assert "often open again, so it is still expected to sell 150 nights" in busy["explanation"]
    assert "open again" not in idle["explanation"]


def test_a_part_time_let_with_open_nights_is_not_called_closed():
    row = advised({"expected_nights": 20.0, "availability_60": 55.0, "availability_365": 70.0})
    assert row["explanation"].count("8% of its next 60 nights are taken against their 50%") == 1
    assert "closed" not in row["explanation"]


def test_a_comparables_blocked_calendar_sets_no_pace():
    row = advised({}, **FULL, last_review=LAST_WINTER)
    assert np.isnan(row["comparables_unavailable_pct"]) and not row["is_behind"]


def test_the_ends_of_the_range_are_the_tenth_and_ninetieth_percentiles():
    found = [advised({"price": price})["price_percentile"] for price in (125.0, 200.0, 320.0)]
    assert found == [10, 50, 90]


def test_the_money_at_stake_is_the_step_over_a_years_nights():
    row = advised({"price": 120.0, **FULL})
    assert row["money_at_stake"] == 13 * 150
    assert row["explanation"] == (
        "Its price of 120 is 40% below the market price of 200; about 8% of hosts ask as little "
        "for such a place. Its comparables typically ask 200. It is selling out: 30 of its next 30 "
        "nights are taken, and it is on course for 150 nights a year against their 150. Raise it "
        "to 133; that pays unless it loses 15 nights a year."
    )
    assert advised({"price": 400.0, **FULL})["money_at_stake"] == 0
    assert advised({"price": 39.0, **FULL})["money_at_stake"] == 0


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"price": 81.4, "recommended_price": 80.6}, "81 is the market price"),
        ({"price": 2000.0}, "under 1% of hosts"),
        ({"price": 140.0, "availability_60": 60.0}, "Do not raise it until"),
        ({"price": 300.0, **FULL}, "Guests pay the premium, so keep it."),
        (SLOW, "in line, so check its photos"),
        ({"price": 400.0}, "Lower it to 348; that pays if it sells 22 more nights a year."),
        ({"price": 900.0}, "A gap this wide is no guide"),
        ({"availability_365": 5.0, **FULL}, "blocked and not sold: 30 of its next 30 nights"),
    ],
)
def test_an_explanation_agrees_with_its_own_numbers(change, words):
    assert words in advised(change)["explanation"]


def test_a_placeholder_is_named_and_not_measured():
    row = advised({"price": 40_000.0, "is_placeholder": True})
    assert row["verdict"] == "placeholder"
    assert row[["position", "gap_pct", "price_percentile", "money_at_stake"]].isna().all()
    assert row["explanation"].startswith("Its price of 40,000 is a placeholder")
    assert row["explanation"].endswith("Set a real price, such as 200, or close the calendar.")


def test_selling_out_at_one_price_does_not_vouch_for_another():
    rows = listings(FULL, FULL)
    before, after = advise_quotes(rows, peers(rows), 500, NO_SETTINGS).itertuples()
    assert (before.demand, after.demand, after.verdict) == ("strong", "unknown", "lower")
    assert after.explanation.endswith("150 nights at 200 do, it would need 60 nights a year.")
    assert np.isnan(after.money_at_stake)


@pytest.mark.parametrize(
    ("today", "price", "verdict"),
    [
        (FULL | {"price": 400.0}, 401, "keep premium"),
        (FULL | {"price": 400.0}, 330, "keep premium"),
        (SLOW | {"price": 100.0}, 120, "check listing"),
        (SLOW | {"price": 400.0}, 120, "raise"),
    ],
)
def test_demand_carries_over_to_a_price_that_it_speaks_for(today, price, verdict):
    rows = listings(today, today)
    assert advise_quotes(rows, peers(rows), price, NO_SETTINGS)["verdict"].iloc[-1] == verdict


def test_whatever_the_listing_the_verdict_is_a_view_of_a_short_step_towards_the_market():
    random, n = np.random.default_rng(0), 3000
    rows = listings(*[{}] * n).assign(
        price=200 * random.lognormal(0, 0.5, n),
        expected_nights=random.uniform(0, 255, n),
        availability_30=random.integers(0, 31, n),
        availability_60=lambda rows: rows["availability_30"] + random.integers(0, 31, n),
        minimum_nights=random.choice([2, 30], n),
        number_of_reviews_ltm=random.choice([0, 20], n),
        last_review=TODAY - pd.to_timedelta(random.integers(0, 200, n), "D"),
    )
    optional = ["expected_nights", "availability_30", "availability_60", "last_review"]
    rows[optional] = rows[optional].mask(random.random((n, 4)) < 0.1)
    found = advise(rows, peers(rows[100:], price=180.0))
    raises, cuts = (found["verdict"].str.contains(word) for word in ("rais", "lower"))
    assert (found["gap_pct"][raises] < 0).all() and (found["gap_pct"][cuts] > 0).all()
    assert not (raises & found["is_behind"] & ~found["sells_out"]).any()
    assert not (cuts & (found["demand"] == "strong")).any()
    assert raises[found["sells_out"] & found["gap_pct"].between(-60, -15)].all()
    step = found["advised_price"] / found["price"] - 1
    assert (raises == (step > 0)).all() and (cuts == (step < 0)).all() and step.abs().max() <= 0.3
    assert (found["advised_price"][raises] <= 200).all()
    assert (found["advised_price"][cuts] >= 200).all()
    assert min(raises.sum(), cuts.sum()) > 300
    assert not [text for text in explanations(found) if "nan" in text]
