"""Cross-validation folds that keep each group's rows together."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray


def group_folds(groups: ArrayLike, n_folds: int, ids: ArrayLike | None = None) -> NDArray[np.int64]:
    """Each row's fold, from 0 to `n_folds - 1`.

    The fold is a hash of the group's text, so it depends neither on row order nor on which other
    rows exist. With few groups a fold can therefore be empty. `ids` is as in `group_keys`.
    """
    return (group_keys(groups, ids) % np.uint64(n_folds)).astype(np.int64)


def group_keys(groups: ArrayLike, ids: ArrayLike | None = None) -> NDArray[np.uint64]:
    """A stable number for each row's group.

    A row with no group is a group of its own, known by its entry in `ids`, or else by its position.
    """
    names = np.asarray(groups, dtype=object)
    keys = _hashed(names, "")
    alone = np.flatnonzero(pd.isna(names))
    keys[alone] = _hashed(alone if ids is None else np.asarray(ids, dtype=object)[alone], "row ")
    return keys


def _hashed(values: NDArray[np.generic], prefix: str) -> NDArray[np.uint64]:
    texts = np.array([f"{prefix}{value}" for value in values], dtype=object)
    return np.asarray(pd.util.hash_array(texts, categorize=False), dtype=np.uint64)
