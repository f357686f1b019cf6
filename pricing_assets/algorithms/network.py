"""A small neural regressor on dense and sparse inputs, with two rectified hidden layers."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from pricing_assets.algorithms.arrays import Singles

_NARROW, _WIDE, _WIDE_FROM_ROWS = (64, 32), (128, 64), 8000
_BATCH = 256
_LEAST_STEPS = 250
_WARM_UP_STEPS = 20
_RATE = 4e-3
_DECAY, _SPARSE_DECAY = 0.02, 0.2
_SPARSE_DROPOUT, _HIDDEN_DROPOUT = 0.4, 0.1


class Network(NamedTuple):
    from_sparse: Singles
    from_dense: Singles
    first_bias: Singles
    from_first: Singles
    second_bias: Singles
    from_second: Singles
    bias: Singles

    def predict(self, dense: Singles, terms: sparse.csr_array) -> Singles:
        _, second = self._layers(dense, terms)
        prediction: Singles = np.maximum(second, 0) @ self.from_second + self.bias
        return prediction

    def effects(
        self,
        dense: Singles,
        terms: sparse.csr_array,
        usual: Singles,
        groups: NDArray[np.int64],
        n_groups: int,
    ) -> Singles:
        """What each group of columns adds to the prediction for the `usual` input.

        `usual` and `groups` list the dense columns, then the sparse. Each rectifier passes on the
        share of its input's change that reached its output (DeepLIFT's rescale rule), so a row's
        effects add up to the difference of the two predictions.
        """
        split = dense.shape[1]
        first, second = self._layers(dense, terms)
        usual_first, usual_second = self._layers(usual[None, :split], usual[None, split:])
        slopes = _passed(second, usual_second) * self.from_second
        slopes = _passed(first, usual_first) * (slopes @ self.from_first.T)
        weights = np.vstack([self.from_dense, self.from_sparse])
        effects = np.empty((len(dense), n_groups), np.float32)
        for group in range(n_groups):
            own = groups == group
            change = dense[:, own[:split]] @ self.from_dense[own[:split]]
            change += terms[:, own[split:]] @ self.from_sparse[own[split:]]
            effects[:, group] = ((change - usual[own] @ weights[own]) * slopes).sum(axis=1)
        return effects

    def _layers(self, dense: Singles, terms: sparse.csr_array | Singles) -> tuple[Singles, Singles]:
        """Both hidden layers before they are rectified."""
        first = terms @ self.from_sparse + dense @ self.from_dense + self.first_bias
        return first, np.maximum(first, 0) @ self.from_first + self.second_bias


def fit_network(
    dense: Singles,
    terms: sparse.csr_array,
    target: Singles,
    weights: Singles,
    *,
    epochs: int,
    robust_scale: float,
    seed: int,
) -> Network:
    """Adam on the pseudo-Huber loss, on batches drawn by weight. Inputs should be of size 1."""
    random = np.random.default_rng(seed)
    widths = _WIDE if len(target) >= _WIDE_FROM_ROWS else _NARROW
    network = _untrained(dense.shape[1], terms.shape[1], widths, random)
    network.bias[:] = np.median(target)
    steps = max(_LEAST_STEPS, epochs * len(target) // _BATCH)
    chances = weights / weights.sum(dtype=float)
    batches = np.searchsorted(np.cumsum(chances, dtype=float)[:-1], random.random((steps, _BATCH)))
    means, squares = ([np.zeros_like(part) for part in network[1:]] for _ in range(2))
    embedding, sparse_square = network.from_sparse, 0.0
    for step, rows in enumerate(batches, start=1):
        of_sparse, *others = _gradients(
            network, dense[rows], terms[rows], target[rows], robust_scale, random
        )
        rate = _RATE * min(step / _WARM_UP_STEPS, 1) * (1 - (step - 1) / steps)
        # One step size for all sparse weights: Adam's own would let rare words learn their rows.
        square = float(np.einsum("ij,ij->", of_sparse, of_sparse)) / max(of_sparse.size, 1)
        sparse_square += 0.05 * (square - sparse_square)
        of_sparse *= 0.5 * rate / ((sparse_square / (1 - 0.95**step)) ** 0.5 + 1e-8)
        embedding *= 1 - rate * _SPARSE_DECAY
        embedding -= of_sparse
        for part, gradient, mean, size in zip(network[1:], others, means, squares, strict=True):
            mean += 0.1 * (gradient - mean)
            size += 0.01 * (gradient * gradient - size)
            part -= rate * (mean / (np.sqrt(size / (1 - 0.99**step)) + 1e-8))
            if part.ndim == 2:
                part *= 1 - rate * _DECAY
    return network


def _untrained(
    n_dense: int, n_sparse: int, widths: tuple[int, int], random: np.random.Generator
) -> Network:
    def noise(deviation: float, *shape: int) -> Singles:
        return deviation * random.standard_normal(shape, np.float32)

    first, second = widths
    return Network(
        from_sparse=noise(0.01, n_sparse, first),
        from_dense=noise((1 / n_dense) ** 0.5, n_dense, first),
        first_bias=np.zeros(first, np.float32),
        from_first=noise((2 / first) ** 0.5, first, second),
        second_bias=np.zeros(second, np.float32),
        from_second=noise(0.03, second),
        bias=np.zeros(1, np.float32),
    )


def _gradients(
    network: Network,
    dense: Singles,
    terms: sparse.csr_array,
    target: Singles,
    robust_scale: float,
    random: np.random.Generator,
) -> Network:
    """The mean loss's gradient on one batch, with dropout. Changes `terms`."""

    def kept(shape: tuple[int, ...], dropout: float) -> Singles:
        is_kept = random.random(shape, np.float32) >= dropout
        return np.asarray(is_kept / np.float32(1 - dropout), np.float32)

    terms.data *= kept(terms.data.shape, _SPARSE_DROPOUT)
    first = terms @ network.from_sparse + dense @ network.from_dense + network.first_bias
    gate = kept(first.shape, _HIDDEN_DROPOUT) * (first > 0)
    first *= gate
    second = np.maximum(first @ network.from_first + network.second_bias, 0)
    error = second @ network.from_second + network.bias - target
    at_output = error / np.sqrt(robust_scale**2 + error * error) / len(target)
    at_second = np.outer(at_output, network.from_second) * (second > 0)
    at_first = (at_second @ network.from_first.T) * gate
    return Network(
        from_sparse=terms.T @ at_first,
        from_dense=dense.T @ at_first,
        first_bias=at_first.sum(axis=0),
        from_first=first.T @ at_second,
        second_bias=at_second.sum(axis=0),
        from_second=second.T @ at_output,
        bias=at_output.sum(keepdims=True),
    )


def _passed(value: Singles, usual: Singles) -> Singles:
    change = value - usual
    passed: Singles = (np.maximum(value, 0) - np.maximum(usual, 0)) / np.where(change, change, 1)
    return passed
