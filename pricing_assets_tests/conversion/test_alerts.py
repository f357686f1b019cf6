import numpy as np
import pandas as pd
import pytest

from pricing_assets.conversion.alerts.steps import conversion_alerts
from pricing_assets.conversion.features.tables import CONVERSION_BREAKS
from pricing_assets.conversion.labels import MARKET_LABELS, Labels
from pricing_assets.conversion.quote import quote_pair
from pricing_assets.pipeline.standalone import build
from pricing_assets_tests.conversion.markets import (
    PAIR,
    SCORING,
    metrics_of,
    run,
    run_up_to,
    small_market,
    tomorrow,
)

METRICS, HOTELS, _ = small_market(n_hotels=100, n_days=11, pauses=False)
AGE = (METRICS["date"].max() - METRICS["date"]).dt.days
LARGEST = METRICS.groupby("advertiser_id")["n_bookings"].sum().idxmax()
OF_LARGEST = METRICS["advertiser_id"] == LARGEST
BUSY = METRICS[~OF_LARGEST].groupby(PAIR)["n_bookings"].sum().idxmax()
OF_BUSY = (METRICS[PAIR] == list(BUSY)).all(axis=1)


def scaled(rows, **factors):
    changes = {name: METRICS[name] * np.where(rows, f, 1) for name, f in factors.items()}
    return METRICS.assign(**changes)


def open_alerts(result):
    alerts = result["conversion_alerts"].query("is_open")
    return set(alerts[["kind", *PAIR]].fillna("").itertuples(index=False, name=None))


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    result = run_up_to(conversion_alerts, tmp_path_factory.mktemp("sound"), METRICS, HOTELS)
    assert result.checks["no_break_is_open"].passed
    return tomorrow(result)


def test_dead_tracking_is_named_cut_and_kept_from_the_others(tmp_path, sound):
    dead = (OF_LARGEST & (AGE < 2)) | (OF_BUSY & (AGE < 3))

    result = run(tmp_path, scaled(dead, n_bookings=0, revenue=0), HOTELS, SCORING, backtest_days=1)

    assert open_alerts(result) == {("lost_bookings", "", LARGEST), ("lost_bookings", *BUSY)}
    assert f"Advertiser {LARGEST} had 0 of" in result.checks["no_break_is_open"].detail
    assert result.checks["last_day_is_complete"].passed
    after = result["conversion_forecast"].set_index(PAIR)["expected_bookings"]
    is_dead = (after.index.get_level_values(1) == LARGEST) | after.index.isin([BUSY])
    assert (after / sound["bookings"])[is_dead].max() < 0.2
    assert after[~is_dead].sum() == pytest.approx(sound["bookings"][~is_dead].sum(), rel=0.07)
    bids = result["bid_plan"].set_index(PAIR)[is_dead]
    assert (bids["bid"] - bids["recent_cpc"] / 2).dropna().between(0, 0.01).all()
    assert bids["reason"].str.contains("bookings have been missing since 2023-08").all()
    with result.reader() as tables:
        known, new = quote_pair(tables, *BUSY), quote_pair(tables, "new", LARGEST)
        elsewhere = quote_pair(tables, "new", BUSY[1])
    assert known["bid"] == bids.loc[BUSY, "bid"]
    assert known["alerts"].startswith(f"Hotel {BUSY[0]}, advertiser {BUSY[1]} had 0 of")
    assert new["c2b_pct"] < 0.3 * elsewhere["c2b_pct"]
    assert new["alerts"] and not elsewhere["alerts"]


def test_one_good_day_closes_the_alert_and_restores_the_forecast(tmp_path, sound):
    dead = (OF_LARGEST | OF_BUSY) & AGE.between(1, 3)

    result = run_up_to(conversion_alerts, tmp_path, scaled(dead, n_bookings=0), HOTELS)

    assert not open_alerts(result)
    assert result["conversion_alerts"]["message"].str.endswith("normal on 2023-08-11.").sum() == 2
    after = tomorrow(result)["bookings"]
    assert after.sum() == pytest.approx(sound["bookings"].sum(), rel=0.07)
    assert after[BUSY] == pytest.approx(sound["bookings"][BUSY], rel=0.3)


def test_lost_clicks_cut_that_advertisers_traffic_alone(tmp_path, sound):
    result = run_up_to(conversion_alerts, tmp_path, METRICS[~(OF_LARGEST & (AGE < 1))], HOTELS)

    assert open_alerts(result) == {("lost_clicks", "", LARGEST)}
    before, after = (
        rows["expected_clickouts"].groupby(rows.index.get_level_values(1) == LARGEST).sum()
        for rows in (sound, tomorrow(result))
    )
    assert list(after / before) == pytest.approx([1, 0.1], abs=0.06)


def test_the_market_losing_its_clicks_is_a_partial_day_first_and_a_break_on_the_second(tmp_path):
    def after(n_days):
        metrics = scaled(n_days > AGE, n_clickouts=0.1, n_bookings=0.1, cost=0.1)
        whole = metrics.assign(n_clickouts=metrics["n_clickouts"].round())
        return run_up_to(conversion_alerts, tmp_path, whole, HOTELS)

    first = after(1)
    assert not open_alerts(first) and not first.checks["last_day_is_complete"].passed
    assert open_alerts(after(2)) == {("lost_clicks", "", "")}


def test_a_jump_in_cost_lowers_the_bid_but_following_the_plan_is_no_jump(tmp_path):
    jumped = scaled(OF_BUSY & (AGE < 1), cost=3)
    jumped.loc[OF_LARGEST & (AGE < 1), "cost"] *= 1.5

    result = run(tmp_path, jumped, HOTELS, SCORING, backtest_days=1)

    assert open_alerts(result) == {("cost_jump", *BUSY)}
    bid = result["bid_plan"].set_index(PAIR).loc[BUSY]
    last = jumped[OF_BUSY].iloc[-1]
    assert bid["recent_cpc"] == pytest.approx(last["cost"] / last["n_clickouts"])
    assert -50 <= bid["bid_change_pct"] < -49


def test_a_message_names_a_campaign_as_such_and_calls_a_total_a_spend(tmp_path):
    day = pd.Timestamp(2023, 8, 5)
    breaks = pd.DataFrame({"hotel_id": ["17", "Summer sale"]}).assign(
        kind="cost_jump", advertiser_id="all", expected=50.0, actual=125.0, has_recovered=False
    )
    breaks[["since", "opened_on", "last_seen"]] = day
    labels = pd.DataFrame([vars(Labels(hotel="campaign", hotel_names={"17": "Brand"}))])
    labels["hotel_names"] = [{"key": ["17"], "value": ["Brand"]}]

    result = build(
        [conversion_alerts], tmp_path, given={CONVERSION_BREAKS: breaks, MARKET_LABELS: labels}
    )

    what = "paid 2.5 times its usual cost per click (a spend of 125.00 instead of 50.00)"
    starts = sorted(result["conversion_alerts"]["message"].str.split(" on 2023").str[0])
    assert starts == [f"Campaign Brand {what}", f"Campaign Summer sale {what}"]


def test_small_steady_campaigns_that_stop_are_found_before_their_forecasts_fade(tmp_path):
    random = np.random.default_rng(0)
    # Others come and go, so that the market's forecast forgets quickly.
    levels = {"big": [90] * 26} | {name: [12] * 21 for name in "abcd"}
    levels |= {name: random.uniform(15, 60, 9).repeat(3)[:26] for name in "xyz"}
    rows = [
        (day, name, "all", random.poisson(mean), 1)
        for name, means in levels.items()
        for day, mean in enumerate(means, 1)
    ]

    alerts = run_up_to(conversion_alerts, tmp_path, metrics_of(*rows))["conversion_alerts"]

    assert alerts.query("is_open")[["kind", "n_breaks"]].to_numpy().tolist() == [["lost_clicks", 4]]


def test_many_that_stop_on_one_day_are_one_alert_which_keeps_its_id(tmp_path):
    def alerts_after(hotels):
        breaks = pd.DataFrame({"hotel_id": hotels}).assign(
            kind="lost_clicks",
            expected=100.0,
            actual=0.0,
            has_recovered=False,
            since=pd.Timestamp(2023, 8, 5),
        )
        breaks["opened_on"] = breaks["last_seen"] = pd.date_range("2023-08-05", periods=len(hotels))
        result = build([conversion_alerts], tmp_path, given={CONVERSION_BREAKS: breaks})
        return result["conversion_alerts"]

    first, merged = alerts_after(["9"]), alerts_after(["9", "1", "2"])

    assert merged["alert_id"].item() == first["alert_id"].item()
    assert (
        merged["message"]
        .item()
        .startswith(
            "Hotel 1; Hotel 2; Hotel 9 together had 0 of 300 expected clickouts from 2023-08-05 "
            "to 2023-08-07."
        )
    )


def test_an_id_lasts_while_the_break_does_even_if_its_start_moves(tmp_path):
    def ids_after(*spans):
        days = pd.DataFrame(spans, columns=["since", "last_seen"]).map(
            lambda day: pd.Timestamp(2023, 8, day)
        )
        breaks = days.assign(
            kind="lost_bookings", advertiser_id="a", expected=9.0, actual=0.0, has_recovered=False
        ).assign(opened_on=days["since"])
        result = build([conversion_alerts], tmp_path, given={CONVERSION_BREAKS: breaks})
        return list(result["conversion_alerts"].sort_values("since")["alert_id"])

    [first] = ids_after((5, 6))

    assert ids_after((4, 7)) == [first]
    earlier, later = ids_after((5, 5), (7, 8))
    assert later == first != earlier
    assert ids_after((5, 5), (7, 8), (12, 13))[2] not in (earlier, later)
