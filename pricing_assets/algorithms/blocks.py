"""Running NumPy's elementwise arithmetic on blocks that stay in the processor's cache."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

_BLOCK = 8192  # calls this short gain nothing from threads, which would queue for the GIL


def blockwise(function: Function) -> Function:
    """For a function that treats each place on its first argument's last axis by itself.

    Other arguments are as long, or broadcast. It returns an array, or a tuple of like arrays.
    """

    @wraps(function)
    def by_block(*arguments: Any) -> Any:
        count = np.shape(arguments[0])[-1]
        if count <= _BLOCK:
            return function(*arguments)

        def block(start: int) -> Any:
            own = (..., slice(start, start + _BLOCK))
            return function(*(a[own] if np.shape(a)[-1:] == (count,) else a for a in arguments))

        parts = [block(start) for start in range(0, count, _BLOCK)]
        whole = np.concatenate(parts, axis=-1)
        return tuple(whole) if isinstance(parts[0], tuple) else whole

    return cast(Function, by_block)
