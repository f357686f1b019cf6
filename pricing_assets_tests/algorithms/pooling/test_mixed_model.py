import numpy as np
import pytest
from scipy import integrate, special, stats

from pricing_assets.algorithms.pooling.mixed_model import Hierarchy, MixedModel
from pricing_assets.algorithms.pooling.posterior import posterior_moments


@pytest.mark.parametrize(
    ("booked", "clicks", "mean", "variance"),
    [
        (0, 3, -4, 0.3),
        (1, 1, -4, 1),
        (0, 5000, -1, 0.5),
        (900, 1000, -4, 0.2),
        (2.5, 80.5, -3, 0.1),
    ],
)
def test_one_pairs_posterior_equals_numerical_integration(booked, clicks, mean, variance):
    x = np.linspace(-15, 8, 200_001)
    log_density = (
        booked * x - clicks * np.logaddexp(0, x) + stats.norm.logpdf(x, mean, variance**0.5)
    )
    density = np.exp(log_density - log_density.max())
    expected_mean = np.average(x, weights=density)

    ours = posterior_moments(*(np.array([float(v)]) for v in (booked, clicks, mean, variance)))

    assert ours[0][0] == pytest.approx(expected_mean, abs=2e-3)
    assert ours[1][0] == pytest.approx(
        np.average((x - expected_mean) ** 2, weights=density), rel=0.02
    )
    evidence = log_density.max() + np.log(integrate.trapezoid(density, x))
    assert ours[2][0] == pytest.approx(evidence, abs=2e-3)


def market(random, n_hotels, n_advertisers, n_cities, clicks):
    hotel, advertiser = np.nonzero(random.random((n_hotels, n_advertisers)) < 0.3)
    city = np.arange(n_hotels) % n_cities
    attributes = random.normal(size=(n_hotels, 1))
    hotel_effect = 0.2 * attributes[:, 0] + random.normal(0, 0.3, n_cities)[city]
    hotel_effect += random.normal(0, 0.5, n_hotels)
    log_odds = -3 + hotel_effect[hotel] + random.normal(0, 0.4, n_advertisers)[advertiser]
    log_odds += random.normal(0, 0.2, len(hotel))
    clicks = np.full(len(hotel), float(clicks))
    booked = random.binomial(clicks.astype(int), special.expit(log_odds)).astype(float)
    model = MixedModel(Hierarchy(hotel, advertiser, city, attributes, n_advertisers), prior_sd=0.3)
    model.start(booked, clicks)
    return model, (hotel, advertiser, city, attributes), log_odds, booked, clicks


def test_it_recovers_the_variances_and_knows_its_own_error():
    model, _, truth, booked, clicks = market(np.random.default_rng(0), 600, 80, 150, clicks=60)

    belief = model.fit(booked, clicks)

    sds = [model.variances[name] ** 0.5 for name in ("city", "hotel", "advertiser", "pair")]
    assert sds == pytest.approx([0.3, 0.5, 0.4, 0.2], rel=0.2)
    errors = (truth - belief.mean) / np.sqrt(belief.variance)
    assert errors.mean() == pytest.approx(0, abs=0.05)
    assert errors.std() == pytest.approx(1, abs=0.06)


def test_with_many_clicks_it_equals_the_dense_linear_mixed_model():
    model, (hotel, advertiser, city, attributes), _, booked, clicks = market(
        np.random.default_rng(1), 40, 15, 8, clicks=3000
    )

    belief = model.fit(booked, clicks)

    def same(codes):
        return codes[:, None] == codes

    prior = (
        100
        + model.variances["attribute"] * attributes[hotel] @ attributes[hotel].T
        + model.variances["city"] * same(city[hotel])
        + model.variances["hotel"] * same(hotel)
        + model.variances["advertiser"] * same(advertiser)
        + model.variances["pair"] * np.eye(len(hotel))
    )
    noise = np.diag(1 / booked + 1 / (clicks - booked))
    gain = prior @ np.linalg.inv(prior + noise)
    assert belief.mean == pytest.approx(gain @ special.logit(booked / clicks), abs=0.04)
    assert np.sqrt(belief.variance) == pytest.approx(np.sqrt(np.diag(gain @ noise)), rel=0.1)
