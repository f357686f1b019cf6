"""How many threads this process may use, and a thread map that keeps to it.

Kernels release the GIL and are spread over plain threads. Unlike a fixed OpenMP pool, the count can
then follow the number of runs that share the machine from one call to the next.
"""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import pairwise
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

THREADS_VARIABLE = "PRICING_THREADS"
_CHUNKS_PER_THREAD = 4  # evens out chunks of unequal cost

_run_counters: list[Callable[[], int]] = []
_thread = threading.local()


def total() -> int:
    """The cores of this machine that the product may use."""
    if limit := os.environ.get(THREADS_VARIABLE):
        return max(1, int(limit))
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def keep_blas_to_one_thread() -> None:
    """Call before NumPy loads. BLAS threads on top of ours would oversubscribe the cores."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def available() -> int:
    """This caller's share of the cores, right now."""
    if getattr(_thread, "is_worker", False):
        return 1
    runs = _run_counters[-1]() if _run_counters else 1
    return max(1, total() // max(1, runs))


@contextmanager
def shared_between(count_runs: Callable[[], int]) -> Iterator[None]:
    """Divide the cores by the number of runs under way."""
    _run_counters.append(count_runs)
    try:
        yield
    finally:
        _run_counters.pop()


def in_parallel(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """`function` of each item, in order."""
    work = list(items)
    threads = min(available(), len(work))
    if threads <= 1:
        return [function(item) for item in work]
    with ThreadPoolExecutor(
        threads, initializer=setattr, initargs=(_thread, "is_worker", True)
    ) as pool:
        return list(pool.map(function, work))


def in_chunks(function: Callable[[int, int], Result], count: int) -> list[Result]:
    """`function(start, stop)` over slices that cover `range(count)`, in order.

    Where the slices fall depends on the thread count, so do not sum floats across them.
    """
    chunks = max(1, min(count, available() * _CHUNKS_PER_THREAD))
    edges = [count * chunk // chunks for chunk in range(chunks + 1)]
    return in_parallel(lambda span: function(*span), pairwise(edges))
