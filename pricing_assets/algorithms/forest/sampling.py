"""Random draws inside kernels, so that a whole tree grows without returning to Python."""

import numpy as np
from numpy.typing import NDArray

from pricing_assets.algorithms.kernels import kernel

Samples = NDArray[np.uint64]
"""One integer for each, so that a single load gives its row, its class and its number of draws."""


@kernel(inline="always")
def uniform(state: np.uint64) -> tuple[float, np.uint64]:
    """A number from 0 up to 1, and the next state (Steele, Lea and Flood's SplitMix64)."""
    state = bits = state + np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return float(np.int64((bits ^ bits >> np.uint64(31)) >> np.uint64(11))) * 2.0**-53, state


@kernel()
def bootstrap(
    labels: NDArray[np.uint8], n_draws: int, chances: NDArray[np.float64], state: np.uint64
) -> tuple[Samples, np.uint64]:
    """The rows drawn, in order. With `chances`, a draw stands with its row's chance.

    Without draws, every row is taken once.
    """
    times = np.full(len(labels), n_draws == 0, np.uint32)
    while n_draws:
        place, state = uniform(state)
        row, stands = np.uint32(place * len(labels)), True
        if len(chances):
            luck, state = uniform(state)
            stands = luck < chances[row]
        times[row] += stands
        n_draws -= stands
    samples, n_samples = np.empty(len(labels), np.uint64), 0
    for index in range(len(labels)):
        samples[np.uint64(n_samples)] = index | labels[index] << 32 | times[index] << 40
        n_samples += times[index] > 0
    return samples[:n_samples], state


@kernel(inline="always")
def unpack(sample: np.uint64) -> tuple[np.uint32, np.uint8, np.uint32]:
    """The row, its class and its number of draws."""
    return np.uint32(sample), np.uint8(sample >> np.uint64(32)), np.uint32(sample >> np.uint64(40))
