import numpy as np
import pytest
import xgboost as xgb

from pricing_assets.algorithms.hurdle import boosting
from pricing_assets.algorithms.hurdle.boosting import matrix, train
from pricing_assets.algorithms.hurdle.search import Search, Trainer, grid
from pricing_assets.algorithms.hurdle.stages import (
    STAGES,
    PairDays,
    first_trees,
    importance,
    load_trees,
    predict,
)
from pricing_assets.algorithms.hurdle.training import Hyperparameters, TrainingSet

SEARCH = Search(grid([5, 60], [0.15], [2], [4]), penalty=100, training_days=30, tuning_days=6)


def examples(truth_of, n_days=12):
    """Days on which the pooled rate is 3% throughout."""
    random = np.random.default_rng(0)
    features = random.random((800 * n_days, 4), dtype=np.float32)
    clicks = np.full(len(features), 40.0)
    booked = random.binomial(40, truth_of(features)).astype(float)
    ones = np.ones(len(features))
    day = np.arange(len(features)) // 800
    return TrainingSet(
        features, 0.03 * ones, 0 * ones, clicks, 1e-3 * ones, day, clicks, booked, 0 * ones
    )


def fit_for_days(rows, days):
    return Trainer(rows, SEARCH, {}).fit(days)


def kept_by(trainer):
    results = *trainer.kept.values(), *trainer.validations.values()
    return {each.digest: each.content for each in results}


def outputs(fit, rows):
    boosters = {stage: load_trees(model.content) for stage, model in fit.models.items()}
    return [predict(boosters[stage], rows.features, rows.starts()[stage]) for stage in STAGES]


def test_the_starts_match_simulated_days_and_multiply_to_the_pooled_rate():
    random = np.random.default_rng(0)
    rates = 1 / (1 + np.exp(-random.normal(-3, 0.6, 400_000)))
    clicks = 1 + random.negative_binomial(2, 2 / 21, len(rates))
    case = PairDays(np.zeros((1, 1)), *(np.array([v]) for v in (rates.mean(), 0.6, 20.0, 0.5)))

    chance, if_booked = (predict(None, case.features, case.starts()[stage]) for stage in STAGES)

    assert chance[0] == pytest.approx((random.binomial(clicks, rates) > 0).mean(), abs=0.003)
    assert chance * if_booked == pytest.approx(case.rate)


def test_both_stages_learn_what_the_pooled_rate_misses():
    rows = examples(lambda features: np.where(features[:, 0] > 0.5, 0.05, 0.01))

    [fit] = fit_for_days(rows, [12])

    chance, if_booked = outputs(fit, rows)
    high = rows.features[:, 0] > 0.5
    assert chance[high].mean() > 2 * chance[~high].mean()
    assert if_booked[high].mean() > 1.5 * if_booked[~high].mean()
    rate = chance * if_booked
    assert (rate[high].mean(), rate[~high].mean()) == pytest.approx((0.05, 0.01), rel=0.1)


def test_with_nothing_to_learn_the_forecast_stays_at_the_pooled_rate():
    rows = examples(lambda features: np.full(len(features), 0.03))

    [fit] = fit_for_days(rows, [12])

    assert [shape.n_trees for shape in fit.shapes.values()] == [5, 5]
    assert np.prod(outputs(fit, rows), axis=0) == pytest.approx(0.03, rel=0.06)


def test_a_days_fit_ignores_that_day_and_the_thread_count(monkeypatch):
    rows = examples(lambda features: 0.06 * features[:, 1])
    monkeypatch.setenv("PRICING_THREADS", "1")
    [alone] = fit_for_days(rows.between(0, 8), [8])
    monkeypatch.setenv("PRICING_THREADS", "3")

    among_others = fit_for_days(rows, [7, 8, 9])[1]

    assert np.array_equal(outputs(alone, rows), outputs(among_others, rows))


def test_a_new_day_reuses_what_is_known_and_gives_the_same_models(monkeypatch):
    rows = examples(lambda features: 0.06 * features[:, 1])
    yesterday = Trainer(rows.between(0, 11), SEARCH, {})
    yesterday.fit([9, 10, 11])
    known = kept_by(yesterday)
    afresh = fit_for_days(rows, [10, 11, 12])
    trained = []
    monkeypatch.setattr(boosting, "train", lambda *given: trained.append(given) or train(*given))

    reused = Trainer(rows, SEARCH, known).fit([10, 11, 12])

    assert [fit.models for fit in reused] == [fit.models for fit in afresh]
    assert len(trained) == 2  # each stage for the newest day, which falls in yesterday's fold
    rows.booked[0] += 1
    assert Trainer(rows, SEARCH, known).fit([11])[0].models != afresh[1].models


def test_an_older_market_trains_only_on_the_day_that_starts_a_fold(monkeypatch):
    rows = examples(lambda features: 0.06 * features[:, 1], n_days=25)
    known, trained, days_with_training = {}, [], []
    monkeypatch.setattr(boosting, "train", lambda *given: trained.append(given) or train(*given))

    for day in range(18, 26):
        trainer = Trainer(rows.between(0, day), SEARCH, known)
        trainer.fit([day])
        known = kept_by(trainer)
        days_with_training += [day] * bool(trained)
        trained.clear()

    assert days_with_training == [18, 24]


def test_a_cut_model_and_its_importance_are_xgboosts_own():
    rows = examples(lambda features: 0.03 * features[:, 1] + 0.02 * features[:, 2])
    longer, shorter = (
        train(matrix(rows, "classifier"), Hyperparameters(n, 0.3, 3, 8), 10) for n in (20, 7)
    )

    cut = first_trees(longer, 7)

    ours, theirs = (xgb.Booster(model_file=bytearray(model)) for model in (cut, shorter))
    assert ours.get_dump(with_stats=True) == theirs.get_dump(with_stats=True)
    gains = theirs.get_score(importance_type="total_gain")
    shares = [gains.get(f"f{n}", 0) / sum(gains.values()) for n in range(4)]
    assert importance(cut, 4) == pytest.approx(shares, rel=1e-4)


def test_the_grid_drops_leaf_limits_that_change_nothing():
    shapes = grid([10], [0.1], [2, 3], [4, 8])

    assert [(shape.max_depth, shape.max_leaves) for shape in shapes] == [(2, 4), (3, 4), (3, 8)]
