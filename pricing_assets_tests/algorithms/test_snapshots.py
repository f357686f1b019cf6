import json
import weakref
from collections import deque

import numpy as np
import pytest

from pricing_assets.algorithms.pooling.mixed_model import Normal
from pricing_assets.algorithms.renumbering import Renumbering
from pricing_assets.algorithms.snapshots import put_together, take_apart


def test_a_snapshot_keeps_types_sharing_and_the_order_in_memory():
    belief = Normal(np.arange(6.0).reshape(2, 3).T, np.empty((4, 0), np.float32))
    state = {"one": belief, 2: deque([belief, (np.float32(0.1), np.inf, None, print)], 7)}

    layout, buffers = take_apart(state, [print])
    copy = put_together(json.loads(json.dumps(layout)), [b.copy() for b in buffers], [print])

    assert repr(copy) == repr(state)
    assert copy[2][0] is copy["one"]
    assert np.isfortran(copy["one"].mean)


def test_a_snapshot_holds_on_to_no_array():
    state = [np.arange(3.0)]
    layout, [buffer] = take_apart(state, [])
    stored = buffer.copy()
    put_together(layout, [stored], [])
    references = weakref.ref(state[0]), weakref.ref(stored)

    del state, buffer, stored

    assert [reference() for reference in references] == [None, None]


def test_a_snapshot_makes_no_object_of_another_package():
    with pytest.raises(TypeError, match="cannot hold"):
        put_together(["object", "collections", "Counter", ["dict", []]], [], [])


def test_renumbering_moves_values_and_fills_the_newcomers():
    moves, values = Renumbering(np.array([0, 3, 1]), 5), np.array([[1, 2, 3], [4, 5, 6]])

    assert moves.of(values).tolist() == [[1, 3, 0, 2, 0], [4, 6, 0, 5, 0]]
    assert moves.of(values.T, -1, axis=0)[:, 0].tolist() == [1, 3, -1, 2, -1]
