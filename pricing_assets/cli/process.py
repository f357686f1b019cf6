"""Setting a process up so that it starts quickly."""

import atexit
import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from pricing_assets.algorithms import cores

_M_TOP_PAD, _M_MMAP_THRESHOLD = -2, -3


def prepare_process() -> None:
    """Settle what must be settled before the numerical libraries load."""
    cores.keep_blas_to_one_thread()
    # Importing makes a great many objects that never die. Sweeping them, early and at exit, would
    # take a fifth of a quote's time.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)


def keep_freed_memory() -> None:
    """For a short command. Taking fresh pages for each array adds 4% to a quote."""
    import ctypes

    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):  # the GNU C library's
        for option in (_M_TOP_PAD, _M_MMAP_THRESHOLD):
            mallopt(option, 32 << 20)


def hide_scikit_learn() -> None:
    """XGBoost imports it wherever it is installed, which takes longer than a quote."""
    sys.modules.setdefault("sklearn", None)  # type: ignore[arg-type]


@contextmanager
def leaving_at_once() -> Iterator[None]:
    """For a command that writes no file. Unloading libraries takes a twentieth of a quote."""
    try:
        yield
    except SystemExit as end:
        if end.code:
            raise
        sys.stdout.flush()
        os._exit(0)
