"""Drawing a run's plots in a second process, while its steps go on in the first."""

import gc
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial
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
    """The second process starts once the run has two cores. Without it, plots are drawn here."""
    waiting: list[bytes] = []
    sent: dict[bytes, Future[bytes]] = {}
    with ExitStack() as stack:
        second = cache(lambda: stack.enter_context(_second_process()))

        def image(packed: bytes) -> bytes:
            drawn = sent.get(packed)
            return drawn.result() if drawn and not drawn.exception() else _draw(packed)

        def paint(packed: bytes) -> Image:
            waiting.append(packed)
            if cores.available() > 1:
                sent.update({each: second()(each) for each in waiting})
                waiting.clear()
            return partial(image, packed)

        yield paint


@contextmanager
def _second_process() -> Iterator[Callable[[bytes], Future[bytes]]]:
    """Matplotlib holds the GIL, so a thread would not do.

    It is a plain subprocess, as `multiprocessing` would run the caller's script again, and is not
    allowed in a Celery worker.
    """
    ours, theirs = Pipe()
    with theirs:
        command = [sys.executable, "-P", "-m", __name__]
        process = subprocess.Popen(command, stdin=theirs.fileno(), stderr=subprocess.DEVNULL)

    def exchange(packed: bytes) -> bytes:
        ours.send_bytes(packed)
        return ours.recv_bytes()

    queue = ThreadPoolExecutor(1)
    try:
        yield lambda packed: queue.submit(exchange, packed)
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
    with suppress(EOFError), Connection(sys.stdin.fileno()) as run:
        while True:
            run.send_bytes(_draw(run.recv_bytes()))


if __name__ == "__main__":
    _serve()
