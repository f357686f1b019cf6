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
    buffers: list[NDArray[np.uint8]] = []
    numbers = {id(each): number for number, each in enumerate(constants)}

    def layout(value: Any) -> Any:
        if isinstance(value, np.generic):
            return ["scalar", value.dtype.str, value.item()]
        if value is None or isinstance(value, int | float | str):
            return value
        if type(value) in (list, tuple, deque):
            return [type(value).__name__, getattr(value, "maxlen", None), [*map(layout, value)]]
        if type(value) is dict:
            return ["dict", [(layout(key), layout(item)) for key, item in value.items()]]
        if id(value) in numbers:
            return ["same", numbers[id(value)]]
        numbers[id(value)] = len(numbers)
        if isinstance(value, np.ndarray):
            # The order in memory is kept, as it decides the order of a sum's terms.
            order: Any = "F" if np.isfortran(value) else "C"
            buffers.append(value.ravel(order).view(np.uint8))
            return ["array", value.dtype.str, value.shape, order, len(buffers) - 1]
        kind = _own_class(type(value).__module__, type(value).__name__)
        return ["object", kind.__module__, kind.__name__, layout(vars(value))]

    return layout(root), buffers


def put_together(
    layout: Any, buffers: Sequence[NDArray[np.uint8]], constants: Sequence[object]
) -> Any:
    """What `take_apart` was given. Its arrays use the buffers' memory."""
    seen = list(constants)

    def value(part: Any) -> Any:
        match part:
            case ["scalar", dtype, item]:
                return np.dtype(dtype).type(item)
            case ["list", _, items]:
                return [*map(value, items)]
            case ["tuple", _, items]:
                return tuple(map(value, items))
            case ["deque", longest, items]:
                return deque(map(value, items), longest)
            case ["dict", items]:
                return {value(key): value(item) for key, item in items}
            case ["same", number]:
                return seen[number]
            case ["array", dtype, shape, order, number]:
                seen.append(buffers[number].view(dtype).reshape(shape, order=order))
                return seen[-1]
            case ["object", module, name, attributes]:
                made: object = object.__new__(_own_class(module, name))
                seen.append(made)
                vars(made).update(value(attributes))
                return made
        return part

    return value(layout)


def _own_class(module: str, name: str) -> type:
    kind = getattr(sys.modules.get(module), name, None)
    if not isinstance(kind, type) or kind.__module__.partition(".")[0] != _PACKAGE:
        raise TypeError(f"A snapshot cannot hold a {module}.{name}.")
    return kind
