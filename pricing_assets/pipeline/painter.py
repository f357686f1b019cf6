"""Drawing a run's plots in a second process, while its steps go on in the first."""

from __future__ import annotations

import gc
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING

from pricing_assets.algorithms import cores

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Image = Callable[[], bytes]
"""Waits for a PNG."""
Paint = Callable[[bytes], Image]

_PIXELS = 680  # the height that the UI's dialog has in a window of 1280 by 800


def pack(figure: Figure) -> bytes:
    """What `paint` takes. A process can pass it on without importing Matplotlib."""
    try:
        return pickle.dumps(figure)
    except (pickle.PicklingError, AttributeError, TypeError):  # it holds a lambda, say
        return pickle.dumps(_png(figure))


@contextmanager
def painter() -> Iterator[Paint]:
    """Matplotlib holds the GIL, so a thread would not do. With no core to spare, none is used.

    It is a plain subprocess, as `multiprocessing` would run the caller's script again, and is not
    allowed in a Celery worker.
    """
    if cores.available() == 1:
        yield lambda packed: partial(_draw, packed)
        return
    command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
    process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)

    def exchange(pickled: bytes) -> bytes:
        assert process.stdin and process.stdout
        process.stdin.write(pickled)
        process.stdin.flush()
        return bytes(pickle.load(process.stdout))

    def paint(packed: bytes) -> Image:
        drawn = queue.submit(exchange, packed)
        return lambda: _draw(packed) if drawn.exception() else drawn.result()

    queue = ThreadPoolExecutor(1)
    try:
        yield paint
    finally:
        process.kill()
        queue.shutdown(cancel_futures=True)
        with suppress(BrokenPipeError):
            process.communicate()


def _draw(packed: bytes) -> bytes:
    return _png(pickle.loads(packed))


def _png(figure: Figure | bytes) -> bytes:
    from pricing_assets.pipeline.charts import png

    return figure if isinstance(figure, bytes) else png(figure, _PIXELS)


def _serve() -> None:
    """Ends when its input does, as it does if the run is killed."""
    gc.set_threshold(1_000_000)  # as for the commands
    from pricing_assets.pipeline.charts import new_figure

    _png(new_figure("", size=(2, 2))[0])  # loads the fonts while there is nothing else to do
    with suppress(EOFError):
        while True:
            pickle.dump(_png(pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
