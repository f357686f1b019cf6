"""How many threads this process may use, and a thread map that keeps to it.

Kernels release the GIL and are spread over plain threads. Unlike a fixed OpenMP pool, the count can
then follow the number of runs that share the machine from one call to the next.
"""

import math
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

THREADS_VARIABLE = "PRICING_THREADS"
_CHUNKS_PER_THREAD = 4  # evens out chunks of unequal cost
_BLOCK_ROWS = 16_000
_BYTES_FOR_A_RUN = 1_500_000_000  # a large city's peak
_CONTROL_GROUPS, _OWN_GROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")

_run_counters: list[Callable[[], int]] = []
_thread = threading.local()


def total() -> int:
    """The cores of this machine that the product may use."""
    if limit := os.environ.get(THREADS_VARIABLE):
        return max(1, int(limit))
    present = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    groups = [_numbers(group / "cpu.max") for group in _groups("")]
    groups += [
        _numbers(group / "cpu.cfs_quota_us") + _numbers(group / "cpu.cfs_period_us")
        for group in _groups("cpu")
    ]
    quotas = [limit[0] / limit[1] for limit in groups if len(limit) == 2]
    return math.ceil(min([present or 1, *quotas]))


def memory() -> int:
    """The bytes of memory that the product may use."""
    files = [group / "memory.max" for group in _groups("")]
    files += [group / "memory.limit_in_bytes" for group in _groups("memory")]
    limits = [limit for file in files for limit in _numbers(file)]
    return min([os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"), *limits])


def concurrent_runs() -> int:
    """How many runs this machine has the cores and the memory for."""
    return max(1, min(total(), memory() // _BYTES_FOR_A_RUN))


@cache
def _groups(controller: str) -> list[Path]:
    """This process's control group and those around it: of a v1 controller, or "" for v2."""
    lines = _OWN_GROUPS.read_text().splitlines() if _OWN_GROUPS.exists() else []
    entries = (line.split(":", 2) for line in lines)
    paths = (path for _, controllers, path in entries if controller in controllers.split(","))
    own = Path(next(paths, "").lstrip("/"))
    return [_CONTROL_GROUPS / controller / group for group in (own, *own.parents)]


@cache
def _numbers(file: Path) -> list[int]:
    """No limit is written as "max" or -1."""
    words = file.read_text().split() if os.access(file, os.R_OK) else []
    return [int(word) for word in words if word.isdigit()]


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


def pipeline(
    items: Iterator[Item], function: Callable[[Item], Result], store: Callable[[Result], object]
) -> None:
    """`store(function(item))` for each item in turn, none of which may be None.

    While `function` computes, another thread stores its last result and fetches its next item.
    """
    if available() == 1:
        for each in items:
            store(function(each))
        return
    with ThreadPoolExecutor(1) as helper:
        fetching, storing = helper.submit(next, items, None), list[Future[object]]()
        while (item := fetching.result()) is not None:
            fetching = helper.submit(next, items, None)
            result = function(item)
            while storing:
                storing.pop().result()
            storing.append(helper.submit(store, result))
            del item, result
        while storing:
            storing.pop().result()


def in_blocks(function: Callable[[slice], Result], count: int) -> list[Result]:
    """`function` over slices of `range(count)` so short that NumPy's arrays stay in the cache."""
    starts = range(0, max(count, 1), _BLOCK_ROWS)
    return in_parallel(lambda start: function(slice(start, start + _BLOCK_ROWS)), starts)


def in_chunks(function: Callable[[int, int], Result], count: int) -> list[Result]:
    """`function(start, stop)` over slices that cover `range(count)`, in order.

    Where the slices fall depends on the thread count, so do not sum floats across them.
    """
    chunks = max(1, min(count, available() * _CHUNKS_PER_THREAD))
    edges = [count * chunk // chunks for chunk in range(chunks + 1)]
    return in_parallel(lambda span: function(*span), pairwise(edges))
