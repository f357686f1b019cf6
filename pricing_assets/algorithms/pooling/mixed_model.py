"""A Bayesian logistic mixed model of conversion.

    log-odds = attributes . coefficients + city + hotel + advertiser + pair

Every effect is normal around zero, with variances estimated from the data (empirical Bayes).
Expectation propagation replaces each pair's binomial likelihood by a normal one; the linear model
that remains is solved by alternating between hotels and advertisers. A pass is linear in the pairs.
"""

from dataclasses import dataclass

import numpy as np

from pricing_assets.algorithms.arrays import Floats, Integers
from pricing_assets.algorithms.pooling.posterior import posterior_moments

_MAX_PASSES = 40
_SWEEPS_PER_PASS = 2
_TOLERANCE = 0.003  # root mean square change of the log-odds in a pass
_STALE_MOVE = 0.05  # of a pair's prior, after which its likelihood is approximated anew
_INTERCEPT_VARIANCE = 16.0
_PRIOR_WEIGHT = 1.0  # the prior guess of a variance counts as this many observed effects


@dataclass(frozen=True)
class Hierarchy:
    """Who belongs to whom, as integer codes."""

    hotel_of_pair: Integers
    advertiser_of_pair: Integers
    city_of_hotel: Integers
    hotel_attributes: Floats  # one standardised row per hotel; 0 where unknown
    n_advertisers: int


@dataclass(frozen=True)
class Normal:
    """Independent normal beliefs."""

    mean: Floats
    variance: Floats


class MixedModel:
    """The model's current beliefs. Each `fit` starts from the last, so a new day is cheap."""

    def __init__(self, hierarchy: Hierarchy, prior_sd: float) -> None:
        self._hierarchy = hierarchy
        self._prior_variance = prior_sd**2
        n_hotels, n_advertisers = len(hierarchy.city_of_hotel), hierarchy.n_advertisers
        self._design = np.column_stack([np.ones(n_hotels), hierarchy.hotel_attributes])
        self.variances = dict.fromkeys(("city", "hotel", "advertiser", "pair"), prior_sd**2)
        self.variances["attribute"] = prior_sd**2 / 4
        self._centre = 0.0  # the overall log-odds, around which the intercept's prior lies
        self.intercept = 0.0
        self.city_effects = np.zeros(hierarchy.city_of_hotel.max() + 1)
        # A hotel's belief includes the intercept, its attributes and its city.
        self.hotels = Normal(np.zeros(n_hotels), np.full(n_hotels, 2 * prior_sd**2))
        self.advertisers = Normal(np.zeros(n_advertisers), np.full(n_advertisers, prior_sd**2))
        # For each fitted pair, what all the other pairs say of its hotel plus its advertiser.
        self._others = Normal(np.empty(0), np.empty(0))

    def extend(self, hierarchy: Hierarchy) -> None:
        """Take in more pairs, hotels and advertisers. The fitted ones must keep their numbers.

        Hotel 0 and advertiser 0 must have no pairs: newcomers start from their beliefs.
        """
        n_hotels = len(hierarchy.city_of_hotel)
        self._hierarchy = hierarchy
        self._design = np.column_stack([np.ones(n_hotels), hierarchy.hotel_attributes])
        self.hotels = _extended(self.hotels, n_hotels)
        self.advertisers = _extended(self.advertisers, hierarchy.n_advertisers)

    def start(self, booked: Floats, clicks: Floats) -> None:
        """Before the first fit, believe that every pair has the overall rate of these counts."""
        self.hotels.mean[:] = _overall_log_odds(booked, clicks)

    def prior(self, n_pairs: int) -> Normal:
        """The first `n_pairs` pairs' log-odds as judged without their own counts."""
        new = slice(len(self._others.mean), n_pairs)
        hotel = self._hierarchy.hotel_of_pair[new]
        advertiser = self._hierarchy.advertiser_of_pair[new]
        mean = self.hotels.mean[hotel] + self.advertisers.mean[advertiser]
        variance = self.hotels.variance[hotel] + self.advertisers.variance[advertiser]
        return Normal(
            np.concatenate([self._others.mean, mean]),
            np.concatenate([self._others.variance, variance]) + self.variances["pair"],
        )

    def fit(self, booked: Floats, clicks: Floats) -> Normal:
        """Fit to the counts of the first len(clicks) pairs, and return their log-odds."""
        self._centre = _overall_log_odds(booked, clicks)
        # Each pair's stand-in, a normal observation of its log-odds, and the prior that it fits.
        precision, weighted, fitted_mean, fitted_variance = np.full((4, len(clicks)), np.inf)
        previous = np.full(len(clicks), np.inf)
        for _ in range(_MAX_PASSES):
            prior = self.prior(len(clicks))
            move = np.abs(prior.mean - fitted_mean) + np.abs(prior.variance - fitted_variance)
            stale = np.flatnonzero(move > _STALE_MOVE)
            fitted_mean[stale] = centre = prior.mean[stale]
            fitted_variance[stale] = spread = prior.variance[stale]
            mean, variance, _ = posterior_moments(booked[stale], clicks[stale], centre, spread)
            precision[stale] = np.maximum(1 / variance - 1 / spread, 1e-9)
            weighted[stale] = mean * precision[stale] + (mean - centre) / spread

            variance = 1 / (precision + 1 / prior.variance)
            mean = variance * (weighted + prior.mean / prior.variance)
            if np.sqrt(np.mean((mean - previous) ** 2)) < _TOLERANCE:
                break
            previous = mean
            self._solve(weighted / precision, 1 / (1 / precision + self.variances["pair"]))
        return Normal(mean, variance)

    def _solve(self, observed: Floats, weight: Floats) -> None:
        """Update the shared effects from weighted observations of hotel plus advertiser."""
        hotel = self._hierarchy.hotel_of_pair[: len(observed)]
        advertiser = self._hierarchy.advertiser_of_pair[: len(observed)]
        n_hotels, n_advertisers = len(self.hotels.mean), len(self.advertisers.mean)
        hotel_weight = _sum_by(hotel, weight, n_hotels)
        advertiser_weight = _sum_by(advertiser, weight, n_advertisers)
        effect = self.advertisers.mean
        for _ in range(_SWEEPS_PER_PASS):
            # The intercept takes the advertisers' common part at once; sweeps would crawl there.
            seen = advertiser_weight > 0
            effect = np.where(seen, effect - effect[seen].mean(), 0)
            total = _sum_by(hotel, weight * (observed - effect[advertiser]), n_hotels)
            evidence = self._solve_hotels(total, hotel_weight)
            rest = weight * (observed - self.hotels.mean[hotel])
            effect = _sum_by(advertiser, rest, n_advertisers) / (
                advertiser_weight + 1 / self.variances["advertiser"]
            )

        # A pair tells less about its advertiser the less is otherwise known of its hotel.
        hotel_variance = _without(self.hotels.variance[hotel], weight)
        told = 1 / (1 / weight + hotel_variance)
        precision = _sum_by(advertiser, told, n_advertisers) + 1 / self.variances["advertiser"]
        self.advertisers = Normal(effect, 1 / precision)
        variance = hotel_variance + _without(self.advertisers.variance[advertiser], told)
        fitted = self.hotels.mean[hotel] + effect[advertiser]
        pull = weight * (observed - fitted)
        self._others = Normal(fitted - variance * pull, variance)

        pair_variance = self.variances["pair"]
        evidence["pair"] = (pair_variance * pull, pair_variance / (1 / weight + variance))
        evidence["advertiser"] = (effect, 1 - 1 / (precision * self.variances["advertiser"]))
        # MacKay's update: squared effects over how many of them the data determine.
        for name, (effects, determined) in evidence.items():
            guess = self._prior_variance / (4 if name == "attribute" else 1)
            self.variances[name] = float(
                (np.square(effects).sum() + _PRIOR_WEIGHT * guess)
                / (determined.sum() + _PRIOR_WEIGHT)
            )

    def _solve_hotels(self, total: Floats, weight: Floats) -> dict[str, tuple[Floats, Floats]]:
        """Set the exact posterior of hotels nested in cities, from each hotel's weighted total.

        Returns, for each kind of effect, the estimates and how far the data determine each.
        """
        city, design = self._hierarchy.city_of_hotel, self._design
        # Integrating out the hotel's own effect shrinks what it tells of its city.
        shrink = 1 / (1 + self.variances["hotel"] * weight)
        weight, total = weight * shrink, (total - self._centre * weight) * shrink
        city_weight, city_total = _sum_by(city, weight), _sum_by(city, total)
        city_variance = 1 / (1 / self.variances["city"] + city_weight)
        city_design = np.column_stack([_sum_by(city, weight * x) for x in design.T])
        absorbed = city_design * city_variance[:, None]

        prior = np.full(design.shape[1], self.variances["attribute"])
        prior[0] = _INTERCEPT_VARIANCE
        covariance = np.linalg.inv(
            (design.T * weight) @ design - absorbed.T @ city_design + np.diag(1 / prior)
        )
        coefficients = covariance @ (design.T @ total - absorbed.T @ city_total)
        city_effect = city_variance * city_total - absorbed @ coefficients
        expected = design @ coefficients + city_effect[city]
        own_effect = self.variances["hotel"] * (total - weight * expected)

        contrast = design - absorbed[city]
        expected_variance = city_variance[city] + ((contrast @ covariance) * contrast).sum(axis=1)
        variance = shrink**2 * expected_variance + shrink * self.variances["hotel"]
        self.intercept, self.city_effects = self._centre + coefficients[0], city_effect
        self.hotels = Normal(self._centre + expected + own_effect, variance)
        return {
            "hotel": (own_effect, (1 - shrink) * (1 - weight * expected_variance)),
            "city": (city_effect, city_variance * city_weight),
            "attribute": (coefficients[1:], (1 - np.diag(covariance) / prior)[1:]),
        }


def _extended(beliefs: Normal, count: int) -> Normal:
    more = count - len(beliefs.mean)
    return Normal(*(np.append(each, np.full(more, each[0])) for each in vars(beliefs).values()))


def _sum_by(group: Integers, values: Floats, n_groups: int = 0) -> Floats:
    return np.asarray(np.bincount(group, values, n_groups), dtype=np.float64)


def _overall_log_odds(booked: Floats, clicks: Floats) -> float:
    return float(np.log((booked.sum() + 0.5) / ((clicks - booked).sum() + 0.5)))


def _without(variance: Floats, precision: Floats) -> Floats:
    """A variance with one observation of this precision taken back out."""
    return variance / np.maximum(1 - variance * precision, 1e-6)
