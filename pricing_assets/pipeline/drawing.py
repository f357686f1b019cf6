"""Turning a run's plots into images, on a second core where other runs leave one."""

import base64
import gc
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from importlib import import_module
from multiprocessing import current_process

from pricing_assets.algorithms import cores
from pricing_assets.pipeline import charts

_PIXELS = 680  # the height that the UI's dialog has in a window of 1280 by 800
_IDLE_SECONDS = 5  # after which the process ends, as it must if the run was killed


@contextmanager
def drawing_executor() -> Iterator[Executor]:
    """Drawing beside the reporting spares a small market's run a sixth of its time.

    Matplotlib holds the GIL, so that takes a process. Unlike the standard library's, loky's does
    not run the caller's script again. A daemonic process may start none.
    """
    if cores.available() == 1 or current_process().daemon:
        executor: Executor = ThreadPoolExecutor(1)
    else:
        import loky

        executor = loky.ProcessPoolExecutor(1, timeout=_IDLE_SECONDS, initializer=_prepare)
        executor.submit(int)  # starts it, while the steps run
    try:
        yield executor
    finally:
        executor.shutdown(wait=False)  # the process winds down while the run does


def data_url(plot: charts.Plot, footer: str) -> str:
    figure = charts.figure_of(plot)
    charts.stamp(figure, footer)
    return "data:image/png;base64," + base64.b64encode(charts.png(figure, _PIXELS)).decode()


def _prepare() -> None:
    gc.set_threshold(1_000_000)  # as for the commands
    for name in ("pandas", "matplotlib.figure", "matplotlib.backends.backend_agg"):
        import_module(name)
