"""Weighing a few candidates by how well each has forecast of late."""

import numpy as np

from pricing_assets.algorithms.arrays import Floats

_SCORE_MEMORY = 0.93  # a day's verdict on the candidates fades with a half-life of ten days


class ModelWeights:
    """Running log scores of a few candidates, as weights that add up to one."""

    def __init__(self, log_prior: Floats) -> None:
        self._log_prior = log_prior
        self._scores = np.zeros_like(log_prior)

    def add(self, log_scores: Floats) -> None:
        """Count one more day."""
        self._scores = _SCORE_MEMORY * self._scores + log_scores

    @property
    def weights(self) -> Floats:
        """Each candidate's share."""
        scores = self._log_prior + self._scores
        odds: Floats = np.exp(scores - scores.max())
        return odds / float(odds.sum())
