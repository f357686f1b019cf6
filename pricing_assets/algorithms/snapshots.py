"""A model's state as JSON and plain arrays, from which it goes on exactly as it would have.

Unlike a pickle, a snapshot runs no code when it is read: it only sets the attributes of this
package's own classes.
"""

import sys
from collections import deque
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

_PACKAGE = __name__.partition(".")[0]


def take_apart(root: object, constants: Sequence[object]) -> tuple[Any, list[NDArray[np.uint8]]]:
    """A layout that JSON can hold, and the bytes of each array. `constants` are left out."""
    writer = _Writer(constants)
    return writer.layout(root), writer.buffers


def put_together(
    layout: Any, buffers: Sequence[NDArray[np.uint8]], constants: Sequence[object]
) -> Any:
    """What `take_apart` was given. Its arrays use the buffers' memory."""
    return _Reader(buffers, constants).value(layout)


# These are classes because a closure that calls itself is a cycle, which would keep every array
# alive until the garbage collector next runs.
class _Writer:
    def __init__(self, constants: Sequence[object]):
        self.buffers: list[NDArray[np.uint8]] = []
        self._numbers = {id(each): number for number, each in enumerate(constants)}

    def layout(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            return ["scalar", value.dtype.str, value.item()]
        if value is None or isinstance(value, int | float | str):
            return value
        if type(value) in (list, tuple, deque):
            items = [*map(self.layout, value)]
            return [type(value).__name__, getattr(value, "maxlen", None), items]
        if type(value) is dict:
            return ["dict", [(self.layout(key), self.layout(item)) for key, item in value.items()]]
        if id(value) in self._numbers:
            return ["same", self._numbers[id(value)]]
        self._numbers[id(value)] = len(self._numbers)
        if isinstance(value, np.ndarray):
            # The order in memory is kept, as it decides the order of a sum's terms.
            order: Any = "F" if np.isfortran(value) else "C"
            self.buffers.append(value.ravel(order).view(np.uint8))
            return ["array", value.dtype.str, value.shape, order, len(self.buffers) - 1]
        kind = _own_class(type(value).__module__, type(value).__name__)
        return ["object", kind.__module__, kind.__name__, self.layout(vars(value))]


class _Reader:
    def __init__(self, buffers: Sequence[NDArray[np.uint8]], constants: Sequence[object]):
        self._buffers, self._seen = buffers, list(constants)

    def value(self, part: Any) -> Any:
        match part:
            case ["scalar", dtype, item]:
                return np.dtype(dtype).type(item)
            case ["list", _, items]:
                return [*map(self.value, items)]
            case ["tuple", _, items]:
                return tuple(map(self.value, items))
            case ["deque", longest, items]:
                return deque(map(self.value, items), longest)
            case ["dict", items]:
                return {self.value(key): self.value(item) for key, item in items}
            case ["same", number]:
                return self._seen[number]
            case ["array", dtype, shape, order, number]:
                self._seen.append(self._buffers[number].view(dtype).reshape(shape, order=order))
                return self._seen[-1]
            case ["object", module, name, attributes]:
                made: object = object.__new__(_own_class(module, name))
                self._seen.append(made)
                vars(made).update(self.value(attributes))
                return made
        return part


def _own_class(module: str, name: str) -> type:
    kind = getattr(sys.modules.get(module), name, None)
    if not isinstance(kind, type) or kind.__module__.partition(".")[0] != _PACKAGE:
        raise TypeError(f"A snapshot cannot hold a {module}.{name}.")
    return kind
