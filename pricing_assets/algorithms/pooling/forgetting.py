"""Each pair's counts under several speeds of forgetting, blended by how well each has forecast."""

from collections.abc import Sequence

import numpy as np

from pricing_assets.algorithms.arrays import Floats, Integers
from pricing_assets.algorithms.pooling.logit_normal import MARGIN
from pricing_assets.algorithms.pooling.weights import ModelWeights
from pricing_assets.algorithms.renumbering import Renumbering

_STABILITY = 20.0  # log prior per unit of daily retention: fast forgetting has to earn its place


class FadingCounts:
    """Bookings and clicks per pair, under each candidate way to forget.

    The first candidate never forgets. A half-life fades all pairs alike, which suits a market that
    changes as a whole. A drift is the daily step of a random walk in each pair's log-odds: as in a
    Kalman filter, busy pairs then forget fast, and quiet ones keep the little that they have.
    """

    def __init__(self, n_pairs: int, half_lives: Sequence[float], drifts: Sequence[float]) -> None:
        self._keep = 0.5 ** (1 / np.array([np.inf, *half_lives, *(np.inf for _ in drifts)]))
        self._drift = np.array([0.0, *(0.0 for _ in half_lives), *drifts])
        self._booked = np.zeros((len(self._keep), n_pairs))
        self._clicks = np.zeros((len(self._keep), n_pairs))
        self._candidates = ModelWeights(-_STABILITY * (1 - self._keep + self._drift / 2))
        self.daily_retention = 1.0
        """The share of all remembered clicks that outlasted the latest day."""

    def renumber(self, pairs: Renumbering) -> None:
        self._booked, self._clicks = pairs.of(self._booked), pairs.of(self._clicks)

    def blend(self, n_pairs: int) -> tuple[Floats, Floats]:
        """The bookings and clicks to believe in, for the first `n_pairs` pairs."""
        weights = self._candidates.weights
        return weights @ self._booked[:, :n_pairs], weights @ self._clicks[:, :n_pairs]

    def fade(self, days: int, rates: Floats) -> None:
        """Let days pass for the first len(rates) pairs, whose rates are about these."""
        booked, clicks = self._booked[:, : len(rates)], self._clicks[:, : len(rates)]
        before = self._candidates.weights @ clicks.sum(axis=1)
        information = days * rates * (1 - rates)
        for candidate, (keep, drift) in enumerate(zip(self._keep, self._drift, strict=True)):
            kept = keep**days / (1 + drift**2 * information * clicks[candidate])
            booked[candidate] *= kept
            clicks[candidate] *= kept
        self.daily_retention = float(
            self._candidates.weights @ clicks.sum(axis=1) / max(before, 1e-300)
        )

    def restate(self, old: Floats, new: Floats) -> None:
        """Make the first len(old) pairs' counts what they would have been at other rates."""
        booked, clicks = self._booked[:, : len(old)], self._clicks[:, : len(old)]
        gained, kept = new / old, (1 - new) / (1 - old)
        for own_booked, own_clicks in zip(booked, clicks, strict=True):  # a row stays in the cache
            own_clicks -= own_booked
            own_clicks *= kept
            own_booked *= gained
            own_clicks += own_booked

    def add(self, pairs: Integers, booked: Floats, clicks: Floats) -> None:
        """Count one day's outcomes; a pair appears once."""
        self._booked += np.bincount(pairs, booked, self._booked.shape[1])
        self._clicks += np.bincount(pairs, clicks, self._clicks.shape[1])

    def judge(
        self,
        pairs: Integers,
        booked: Floats,
        clicks: Floats,
        prior: tuple[Floats, Floats],
    ) -> None:
        """Score every candidate on outcomes that it has not counted yet.

        `prior` is each pair's rate without its own counts, and how many clicks that is worth.
        """
        prior_rate, prior_clicks = prior
        remembered = self._booked.take(pairs, axis=1) + prior_rate * prior_clicks
        rates = np.clip(
            remembered / (self._clicks.take(pairs, axis=1) + prior_clicks), MARGIN, 1 - MARGIN
        )
        log_likelihood = np.log(rates) @ booked + np.log1p(-rates) @ (clicks - booked)
        # Clicks of one pair and day are not independent: noisy days decide less.
        rate = self._candidates.weights @ rates
        dispersion = np.square(booked - clicks * rate).sum() / (clicks * rate * (1 - rate)).sum()
        self._candidates.add(log_likelihood / max(dispersion, 1.0))
