"""Drawing a run's plots in a second process, while its steps go on in the first."""

import gc
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any

from pricing_assets.algorithms import cores
from pricing_assets.pipeline import charts
from pricing_assets.pipeline.charts import Plot

Image = Callable[[], bytes]
"""Waits for a PNG."""
Paint = Callable[[bytes], Image]

_PIXELS = 680  # the height that the UI's dialog has in a window of 1280 by 800


def pack(plot: Plot, *footer: Any) -> bytes:
    """What `paint` takes. A process can pass it on without importing Matplotlib."""
    try:
        return pickle.dumps((plot, footer))
    except (pickle.PicklingError, AttributeError, TypeError):  # it holds a lambda, say
        return pickle.dumps(_png((plot, footer)))


@contextmanager
def painter() -> Iterator[Paint]:
    """Matplotlib holds the GIL, so a thread would not do. On a single core, none is used.

    It is a plain subprocess, as `multiprocessing` would run the caller's script again, and is not
    allowed in a Celery worker.
    """
    if cores.total() == 1:
        yield lambda packed: partial(_draw, packed)
        return
    ours, theirs = Pipe()
    with theirs:
        command = [sys.executable, "-P", "-m", __name__]
        process = subprocess.Popen(command, stdin=theirs.fileno(), stderr=subprocess.DEVNULL)

    def exchange(packed: bytes) -> bytes:
        ours.send_bytes(packed)
        return ours.recv_bytes()

    def paint(packed: bytes) -> Image:
        drawn = queue.submit(exchange, packed)
        return lambda: _draw(packed) if drawn.exception() else drawn.result()

    queue = ThreadPoolExecutor(1)
    try:
        yield paint
    finally:
        process.kill()
        queue.shutdown(cancel_futures=True)
        process.wait()
        ours.close()


def _draw(packed: bytes) -> bytes:
    return _png(pickle.loads(packed))


def _png(job: tuple[Plot, tuple[Any, ...]] | bytes) -> bytes:
    if isinstance(job, bytes):
        return job
    figure, footer = charts.figure_of(job[0]), job[1]
    charts.stamp(figure, *footer)
    return charts.png(figure, _PIXELS)


def _serve() -> None:
    """Ends when its input does, as it does if the run is killed."""
    gc.set_threshold(1_000_000)  # as for the commands
    charts.png(charts.new_figure("", size=(2, 2))[0])  # loads the fonts before the first plot comes
    with suppress(EOFError), Connection(sys.stdin.fileno()) as run:
        while True:
            run.send_bytes(_draw(run.recv_bytes()))


if __name__ == "__main__":
    _serve()
