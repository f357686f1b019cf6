import numpy as np
import pandas as pd
import pytest

from pricing_assets.listings.advice.quote import advise_quotes
from pricing_assets.listings.advice.verdicts import advise
from pricing_assets.listings.advice.wording import explanations

TODAY = pd.Timestamp("2025-06-19")
LAST_WINTER = TODAY - pd.Timedelta(days=200)
USUAL = {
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
}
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


@pytest.mark.parametrize(
    ("price", "change", "demand", "verdict"),
    [
        (205, {}, "usual", "hold"),
        (170, {}, "usual", "hold"),
        (150, {}, "usual", "consider raising"),
        (120, {}, "usual", "raise"),
        (190, FULL, "strong", "consider raising"),
        (150, FULL, "strong", "raise"),
        (150, {"expected_nights": 230.0}, "strong", "raise"),
        (400, FULL, "strong", "keep premium"),
        (300, {}, "usual", "keep premium"),
        (300, {"availability_60": 55.0}, "usual", "consider lowering"),
        (300, {"availability_60": 55.0, "expected_nights": 240.0}, "usual", "keep premium"),
        (230, SLOW, "weak", "consider lowering"),
        (300, SLOW, "weak", "lower"),
        (140, SLOW, "weak", "check listing"),
        (170, FULL | ASLEEP, "dormant", "hold"),
        (400, FULL | ASLEEP, "dormant", "lower"),
        (170, FULL | {"expected_nights": 12.0}, "blocked", "hold"),
        (400, FULL | {"expected_nights": 12.0}, "blocked", "consider lowering"),
        (400, FULL | {"expected_nights": 200.0, "last_review": LAST_WINTER}, "blocked", "hold"),
        (120, FULL | {"availability_365": 0.0}, "blocked", "not bookable"),
        (300, SLOW | {"minimum_nights_avg_ntm": 30.0}, "unknown", "lower"),
        (240, SLOW | {"minimum_nights_avg_ntm": 30.0}, "unknown", "consider lowering"),
        (140, SLOW | {"number_of_reviews": 2.0}, "unknown", "hold"),
        (120, SLOW | {"minimum_nights": 30.0}, "unknown", "hold"),
        (120, {"minimum_nights": 30.0}, "unknown", "raise"),
        (400, {"minimum_nights": 30.0}, "unknown", "lower"),
        (400, {"minimum_nights": 30.0, "availability_60": 12.0}, "unknown", "consider lowering"),
        (400, {"expected_nights": 90.0}, "weak", "consider lowering"),
        (np.nan, {}, "usual", "no price"),
    ],
)
def test_the_verdict_follows_the_price_and_the_demand(price, change, demand, verdict):
    row = advised({"price": float(price), **change})
    assert (row["demand"], row["verdict"]) == (demand, verdict)


def test_comparables_that_ask_as_little_soften_the_verdict():
    assert advised({"price": 120.0}, price=110.0)["verdict"] == "consider raising"


def test_a_comparables_blocked_calendar_sets_no_pace():
    row = advised({}, **FULL, last_review=LAST_WINTER)
    assert np.isnan(row["comparables_unavailable_pct"]) and not row["is_behind"]


def test_the_ends_of_the_range_are_the_tenth_and_ninetieth_percentiles():
    found = [advised({"price": price})["price_percentile"] for price in (125.0, 200.0, 320.0)]
    assert found == [10, 50, 90]


def test_the_money_at_stake_is_the_gap_over_a_years_nights():
    row = advised({"price": 150.0, **FULL})
    assert row["money_at_stake"] == 50 * 150
    assert row["explanation"] == (
        "Its price of 150 is 25% below the recommended 200; about 22% of hosts ask as little for "
        "such a place. Its comparables typically ask 200. It is selling out: 30 of its next 30 "
        "nights are taken, and it is on course for 150 nights a year against their 150. Raise it "
        "towards 200; that price pays unless it loses 38 nights a year."
    )
    assert advised({"price": 400.0, **FULL})["money_at_stake"] == 0


def test_a_cut_for_the_open_nights_puts_only_those_at_stake():
    row = advised({"price": 300.0, "availability_60": 55.0})
    assert row["money_at_stake"] == 100 * 55
    assert row["explanation"].endswith("towards 200 for the open nights of the next two months.")


def test_a_slow_listing_that_outearns_the_recommended_price_cuts_only_its_open_nights():
    row = advised(SLOW | {"price": 400.0, "expected_nights": 90.0})
    assert (row["verdict"], row["money_at_stake"]) == ("lower", 200 * 55)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"price": 81.4, "recommended_price": 80.6}, "81 is the recommended price"),
        ({"price": 2000.0}, "under 1% of hosts"),
        ({"price": 120.0, "availability_60": 60.0}, "Do not raise it until"),
        ({"price": 230.0, **FULL}, "Guests pay it, so keep it."),
        (SLOW, "in line, so check its photos"),
        ({"price": 400.0, "expected_nights": 90.0}, "90 more nights a year, which would take it"),
        ({"price": 900.0, "expected_nights": 90.0}, "would not pay even with every night sold"),
        ({"expected_nights": 90.0, "availability_60": 24.0}, "their 150, while 60% of"),
    ],
)
def test_an_explanation_agrees_with_its_own_numbers(change, words):
    assert words in advised(change)["explanation"]


def test_a_placeholder_is_named_and_not_measured():
    row = advised({"price": 40_000.0, "is_placeholder": True})
    assert row["verdict"] == "placeholder"
    assert row[["position", "gap_pct", "price_percentile", "money_at_stake"]].isna().all()
    assert row["explanation"].startswith("Its price of 40,000 is a placeholder")
    assert row["explanation"].endswith("Set a real price, or close the calendar.")


def test_selling_out_at_one_price_does_not_vouch_for_another():
    rows = listings(FULL, FULL)
    before, after = advise_quotes(rows, peers(rows), 600).itertuples()
    assert (before.demand, after.demand, after.verdict) == ("strong", "unknown", "lower")
    assert after.explanation.endswith("150 nights at 200 do, it would need 50 nights a year.")
    assert np.isnan(after.money_at_stake)


@pytest.mark.parametrize(
    ("today", "price", "verdict"),
    [
        (FULL | {"price": 400.0}, 401, "keep premium"),
        (FULL | {"price": 400.0}, 330, "keep premium"),
        ({"price": 400.0}, 330, "keep premium"),
        (SLOW | {"price": 100.0}, 120, "check listing"),
        (SLOW | {"price": 400.0}, 120, "raise"),
    ],
)
def test_demand_carries_over_to_a_price_that_it_speaks_for(today, price, verdict):
    rows = listings(today, today)
    assert advise_quotes(rows, peers(rows), price)["verdict"].iloc[-1] == verdict


def test_whatever_the_listing_advice_points_towards_the_recommended_price():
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
    assert raises[found["sells_out"] & (found["gap_pct"] < -5)].all()
    assert min(raises.sum(), cuts.sum()) > 300
    assert not [text for text in explanations(found) if "nan" in text]
