import numpy as np
import pytest
from scipy import sparse

from pricing_assets.algorithms.network import fit_network


@pytest.fixture(scope="module")
def fitted():
    random = np.random.default_rng(0)
    dense = random.normal(size=(3000, 3)).astype(np.float32)
    terms = sparse.csr_array((random.random((3000, 6)) < 0.3).astype(np.float32))
    target = 0.5 * dense[:, 0] * dense[:, 1] + terms.toarray()[:, 0]
    known = slice(2500)
    network = fit_network(
        dense[known],
        terms[known],
        target[known],
        np.ones(2500, np.float32),
        epochs=40,
        robust_scale=0.25,
        seed=0,
    )
    return network, dense[2500:], terms[2500:], target[2500:]


def test_it_learns_what_no_linear_model_can(fitted):
    network, dense, terms, target = fitted
    linear_error = np.abs(0.5 * dense[:, 0] * dense[:, 1]).mean()
    assert np.abs(network.predict(dense, terms) - target).mean() < 0.6 * linear_error


def test_effects_add_up_and_go_to_the_columns_that_matter(fitted):
    network, dense, terms, _ = fitted
    usual = np.concatenate([dense.mean(axis=0), terms.mean(axis=0)], dtype=np.float32)
    effects = network.effects(dense, terms, usual, np.array([0, 0, 1, 2, 1, 1, 1, 1, 1]), 3)
    at_usual = network.predict(usual[None, :3], sparse.csr_array(usual[None, 3:]))
    assert effects.sum(axis=1) == pytest.approx(network.predict(dense, terms) - at_usual, abs=1e-4)
    product, noise, term = np.abs(effects).mean(axis=0)
    assert noise < 0.25 * min(product, term)
