"""A zero-inflated negative binomial regression, for the reviews that a listing will get.

A listing stays in business with some chance. If it does, its count is negative binomial. The
log-odds of that chance, the log of the mean and the log of the shape are each linear in the
features, so coefficients have three rows.
"""

from collections.abc import Iterator

import numpy as np

from pricing_assets.algorithms.arrays import Floats

_LIMITS = np.array([[-20, -9, -5], [20, 7, 6]])[..., None]  # keep exp() finite on absurd input


def cdf_values(linear: Floats) -> Iterator[Floats]:
    """P(count <= 0), P(count <= 1) and so on, given `coefficients @ features.T`."""
    staying, mean, shape = _parameters(linear)
    ratio = mean / (mean + shape)
    chance = staying * (1 - ratio) ** shape
    total, count = 1 - staying + chance, 0
    while True:
        yield total
        chance = chance * ratio * (count + shape) / (count + 1)
        total, count = total + chance, count + 1


def loss_and_gradient(linear: Floats, counts: Floats) -> tuple[Floats, Floats]:
    """Each row's negative log-likelihood, less a constant, and its gradient in `linear`."""
    from scipy.special import digamma, gammaln

    staying, mean, shape = _parameters(linear)
    log_share = np.log(shape / (shape + mean))
    if_staying = np.log(staying) + gammaln(counts + shape) - gammaln(shape)
    if_staying += shape * log_share + counts * np.log(mean / (shape + mean))
    likelihood = np.where(counts == 0, np.logaddexp(np.log1p(-staying), if_staying), if_staying)
    stayed = np.exp(if_staying - likelihood)
    excess = (counts - mean) / (shape + mean)
    by_shape = digamma(counts + shape) - digamma(shape) + log_share - excess
    gradient = np.stack([stayed - staying, stayed * shape * excess, stayed * shape * by_shape])
    return -likelihood, -gradient


def fit_counts(
    features: Floats, counts: Floats, weights: Floats, penalty: float, offsets: Floats | float = 0
) -> Floats:
    """Maximum likelihood with a ridge penalty. `offsets` are added to the linear predictors."""
    from scipy.optimize import minimize

    def objective(flat: Floats) -> tuple[float, Floats]:
        loss, gradient = loss_and_gradient(offsets + flat.reshape(3, -1) @ features.T, counts)
        slopes = ((gradient * weights) @ features).ravel()
        return float(weights @ loss + penalty * flat @ flat / 2), slopes + penalty * flat

    start = np.zeros(3 * features.shape[1])
    found = minimize(objective, start, jac=True, method="L-BFGS-B", options={"maxiter": 500})
    return np.asarray(found.x).reshape(3, -1)


def _parameters(linear: Floats) -> tuple[Floats, Floats, Floats]:
    odds, mean, shape = np.exp(np.clip(linear, *_LIMITS))
    return odds / (1 + odds), mean, shape
