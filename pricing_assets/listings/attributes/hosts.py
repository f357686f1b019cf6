"""Listings by host. One host's flats are near copies, so every model keeps them together.

A listing without a host counts as a host of its own.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pricing_assets.algorithms.arrays import Integers
from pricing_assets.algorithms.folds import group_folds, group_keys


def host_keys(listings: pd.DataFrame) -> NDArray[np.uint64]:
    """The same for a host in any file."""
    return group_keys(listings["host_id"], listings["listing_id"])


def host_numbers(listings: pd.DataFrame) -> Integers:
    """From 0, in order of appearance."""
    return pd.factorize(host_keys(listings))[0]


def host_folds(listings: pd.DataFrame, n_folds: int) -> Integers:
    return group_folds(listings["host_id"], n_folds, listings["listing_id"])
