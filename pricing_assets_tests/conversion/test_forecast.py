import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as reference

from pricing_assets.conversion.backtest.steps import conversion_scores
from pricing_assets.conversion.backtest.tables import CONVERSION_BACKTEST
from pricing_assets.conversion.features.days import features_on, forecast_day
from pricing_assets.conversion.hurdle.model import Hurdle
from pricing_assets.conversion.quote import quote_pair
from pricing_assets.pipeline.charts import png
from pricing_assets_tests.conversion.markets import (
    PAIR,
    PLANNING,
    SCORING,
    run,
    small_market,
    tomorrow,
)
from pricing_assets_tests.support import build


def test_every_pair_gets_a_coherent_forecast_for_the_next_day(ordinary):
    forecast = ordinary["conversion_forecast"]

    assert len(forecast) == len(small_market()[0][PAIR].drop_duplicates())
    assert (forecast["forecast_date"] == "2023-08-09").all()
    assert forecast.eval("0 < c2b_low_pct < c2b_pct < c2b_high_pct < 100").all()
    rate = forecast["c2b_pct"]
    np.testing.assert_allclose(forecast.eval("booking_probability * c2b_if_booked_pct"), rate)
    np.testing.assert_allclose(
        forecast["expected_bookings"], forecast["expected_clickouts"] * rate / 100
    )
    np.testing.assert_allclose(forecast["max_cpc"], 0.45 * rate)
    assert (forecast["predicted_class"] == (forecast["booking_probability"] >= 0.5)).all()


@pytest.mark.slow
def test_it_is_close_to_the_true_rate_and_its_ranges_cover_it(tmp_path):
    metrics, hotels, market = small_market(seed=11, n_hotels=400, n_days=10)

    result = run(tmp_path, metrics, hotels, SCORING + PLANNING, backtest_days=1)

    pairs = result["conversion_forecast"].merge(market.next_day.astype(dict.fromkeys(PAIR, str)))
    truth = 100 * pairs["true_rate"]
    assert (pairs["c2b_pct"] - truth).std() < 0.75 * truth.std()
    assert pairs["c2b_pct"].mean() == pytest.approx(truth.mean(), rel=0.1)
    assert 0.72 < truth.between(pairs["c2b_low_pct"], pairs["c2b_high_pct"]).mean() < 0.88


@pytest.mark.parametrize("stage", ["classifier", "regressor"])
def test_each_stored_stage_shapes_the_forecast(ordinary, stage):
    with ordinary.reader() as tables:
        hurdle = Hurdle.load(tables)
        features = features_on(tables, forecast_day(tables), hurdle.features)
    stored = ordinary["conversion_forecast"]["c2b_pct"]

    without = Hurdle(hurdle.trees | {stage: None}, hurdle.features)

    assert hurdle.forecast(features, 0.5)["c2b_pct"].equals(stored)
    assert (without.forecast(features, 0.5)["c2b_pct"] / stored).std() > 0.002


def test_the_stages_learn_a_signal_from_its_last_known_value(tmp_path):
    metrics, hotels, market = small_market(n_hotels=200, n_days=14, gap_effect=-0.1)

    result = run(tmp_path, metrics, hotels, SCORING + PLANNING, backtest_days=1)

    features = tomorrow(result)
    last = metrics.groupby(PAIR)["price_gap_pct"].last()
    given = features["signal_features"].map(lambda signals: signals["price_gap_pct_last"])
    np.testing.assert_allclose(given, last[given.index], atol=1e-5)
    truth = 100 * market.next_day.astype(dict.fromkeys(PAIR, str)).set_index(PAIR)["true_rate"]
    forecast = result["conversion_forecast"].set_index(PAIR)["c2b_pct"]
    assert (forecast - truth).std() < 0.9 * (features["pooled_c2b_pct"] - truth).std()
    for model in result["hurdle_models"].itertuples():
        assert model.features[np.argmax(model.importance)].startswith("price_gap_pct")


def test_scores_equal_scikit_learns(ordinary):
    rows = ordinary["conversion_backtest"]
    scores = ordinary["conversion_scores"].set_index(["model", "metric"]).loc["hurdle"]
    booked, missed = rows["n_bookings"], rows["n_clickouts"] - rows["n_bookings"]
    any_booking = booked > 0

    def log_loss(name):
        outcomes, weights = np.repeat([1, 0], len(rows)), np.r_[booked, missed]
        return reference.log_loss(outcomes, np.tile(rows[name] / 100, 2), sample_weight=weights)

    cells = reference.confusion_matrix(any_booking, rows["predicted_class"]).ravel()
    names = ["true_negatives", "false_positives", "false_negatives", "true_positives"]
    actual = 100 * booked / rows["n_clickouts"]
    expected = dict(zip(names, cells, strict=True)) | {
        "log_loss_per_click": log_loss("c2b_pct"),
        "recall": reference.recall_score(any_booking, rows["predicted_class"]),
        "precision": reference.precision_score(any_booking, rows["predicted_class"]),
        "brier_score": reference.brier_score_loss(any_booking, rows["booking_probability"]),
        "mae_nonzero_pct": (actual - rows["c2b_if_booked_pct"])[any_booking].abs().mean(),
    }
    assert scores.loc[list(expected), "value"].to_dict() == pytest.approx(expected)
    assert scores.at["log_loss_per_click", "baseline_value"] == pytest.approx(
        log_loss("shrunk_c2b_pct")
    )
    deciles = ordinary["conversion_calibration"].query("model == 'hurdle'")
    assert list(deciles["n_rows"]) == pytest.approx([len(rows) / 10] * 10, rel=0.15)
    assert deciles["forecast_c2b_pct"].is_monotonic_increasing


@pytest.mark.parametrize(("factor", "passes"), [(1.05, True), (3, False)])
def test_only_a_loss_to_the_baseline_beyond_chance_warns(tmp_path, ordinary, factor, passes):
    rows = ordinary["conversion_backtest"]
    overall = 100 * rows["n_bookings"].sum() / rows["n_clickouts"].sum()
    worse = rows.assign(shrunk_c2b_pct=overall, c2b_pct=factor * overall)

    result = build([conversion_scores], tmp_path, given={CONVERSION_BACKTEST: worse})

    scores = result["conversion_scores"].set_index(["model", "metric"])
    loss, baseline = scores.loc["hurdle", "log_loss_per_click"]
    assert loss > baseline
    assert result.checks["forecast_beats_baseline"].passed == passes


@pytest.mark.slow
def test_forecasts_stay_are_scored_and_warn_when_the_market_breaks(tmp_path):
    metrics, hotels, _ = small_market(n_days=6)
    last = metrics["date"] == "2023-08-06"
    first = run(tmp_path, metrics[~last], hotels, SCORING + PLANNING)["conversion_forecast"]

    calm = run(tmp_path, metrics, hotels, SCORING + PLANNING)

    forecasts = calm["conversion_forecast"]
    pd.testing.assert_frame_equal(forecasts.iloc[: len(first)], first)
    assert forecasts["forecast_date"].nunique() == 2
    [outcome] = calm["forecast_outcomes"].itertuples()
    came = first.merge(metrics[last])
    assert outcome.n_bookings == came["n_bookings"].sum()
    assert outcome.forecast_bookings == pytest.approx(
        came["c2b_pct"] @ came["n_clickouts"] / 100, abs=1e-3
    )
    assert calm.checks["forecasts_stay_calibrated"].passed

    metrics.loc[last, "n_bookings"] = 0
    assert (
        not run(tmp_path, metrics, hotels, SCORING + PLANNING)
        .checks["forecasts_stay_calibrated"]
        .passed
    )


def test_every_plot_draws(ordinary):
    plots = [plot for report in ordinary.reports.values() for plot in report.plots]

    assert len(plots) == 13
    assert all(png(plot).startswith(b"\x89PNG") for plot in plots)


def test_a_seen_pairs_quote_is_its_row(ordinary):
    row = ordinary["conversion_forecast"].iloc[7].drop("forecast_date").to_dict()

    with ordinary.reader() as tables:
        quote = quote_pair(tables, row["hotel_id"], row["advertiser_id"])

    assert {name: quote[name] for name in row} == row
    assert quote["is_known_pair"]


def test_a_new_pairs_quote_is_what_the_backtest_gave_it_when_it_came(tmp_path, ordinary):
    metrics, hotels, _ = small_market()
    backtest = ordinary["conversion_backtest"]
    arrived = backtest[backtest["is_new_pair"] & (backtest["forecast_date"] == "2023-08-05")]

    with run(tmp_path, metrics[metrics["date"] < "2023-08-05"], hotels).reader() as tables:
        quotes = pd.DataFrame(quote_pair(tables, *pair) for pair in arrived[PAIR].to_numpy()[:3])

    assert len(quotes) == 3
    assert not quotes["is_known_pair"].any()
    for name in ("booking_probability", "c2b_pct", "c2b_high_pct", "expected_clickouts"):
        np.testing.assert_allclose(quotes[name], arrived[name][:3], rtol=1e-5)


def test_a_new_pair_is_not_taken_for_a_dear_or_a_cheap_one(tmp_path):
    metrics, hotels, _ = small_market(gap_effect=-0.15)
    result = run(tmp_path, metrics, hotels, SCORING, hurdle_trees=[30], backtest_days=1)

    with result.reader() as tables:
        quote = quote_pair(tables, "new", "new")

    assert quote["c2b_pct"] == pytest.approx(quote["pooled_c2b_pct"], rel=0.25)


def test_strangers_fall_back_on_what_is_known_with_a_wider_range(ordinary):
    hotels = ordinary["pooled_effects"].query("kind == 'hotel'").dropna(subset="id")
    best, worst = hotels.sort_values("log_odds")["id"].iloc[[-1, 0]]

    with ordinary.reader() as tables:
        good, unknown, bad = (quote_pair(tables, h, "it's new") for h in (best, "$nobody", worst))

    assert good["c2b_pct"] > unknown["c2b_pct"] > bad["c2b_pct"] > 0
    assert good["is_known_hotel"] and not unknown["is_known_hotel"]
    assert (
        unknown["c2b_high_pct"] / unknown["c2b_low_pct"]
        > good["c2b_high_pct"] / good["c2b_low_pct"]
    )
    assert unknown["max_cpc"] == pytest.approx(0.45 * unknown["c2b_pct"])
