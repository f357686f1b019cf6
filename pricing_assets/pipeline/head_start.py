"""Building in a forked process while this one loads Dagster, which takes a third of a small run.

Only a command does so: a fork is safe while it has no threads and has loaded no numerical library.
"""

import os
import signal
import threading
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from multiprocessing import Pipe, get_context, parent_process
from multiprocessing.connection import Connection

from filelock import Timeout

from pricing_assets.pipeline import running, scratch
from pricing_assets.pipeline.project import Project
from pricing_assets.pipeline.running import News
from pricing_assets.pipeline.subject import Subject
from pricing_assets.pipeline.summary import Summary
from pricing_assets.pipeline.update import Request

KILLED = "Its process was killed, perhaps for lack of memory."


@dataclass(frozen=True)
class _Fork:
    request: Request
    inputs_digest: str
    pipe: Connection
    held: ExitStack
    """The partition's lock, the scratch folder and the process."""


@dataclass(frozen=True)
class _Failed:
    error: Exception
    traceback: str


_started: list[_Fork] = []


@contextmanager
def head_start(project: Project, subject: Subject, name: str, request: Request) -> Iterator[None]:
    """Begin the run that is launched within. Nothing is committed unless that run takes it over."""
    with ExitStack() as held:
        with suppress(Timeout):  # behind another run, there is no time to gain
            held.enter_context(project.lock(subject.partition(name)).acquire(blocking=False))
            folder = held.enter_context(scratch.head_start_folder(project.home))
            inputs_digest, (ours, theirs) = project.inputs_digest(subject, name), Pipe()

            def build() -> None:
                afresh = Project(project.home, project.subjects)  # now that the lock is held
                _send(running.run(afresh, subject, name, request, folder), theirs)

            with theirs:
                (process := get_context("fork").Process(target=build)).start()
            held.callback(process.kill)
            held.callback(_started.clear)
            _started.append(_Fork(request, inputs_digest, ours, held))
        yield


def take_over(request: Request, inputs_digest: str) -> News | None:
    """The run that has begun, unless a file has changed since or more is now asked for.

    A run that was tagged with inputs that it never read would keep the sensor from loading them.
    """
    if not _started:
        return None
    fork = _started.pop()
    if (fork.request, fork.inputs_digest) == (request, inputs_digest):
        return _receive(fork)
    fork.held.close()
    return None


def exit_with_parent() -> None:
    def watch() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _send(news: News, pipe: Connection) -> None:
    for stop in (signal.SIGINT, signal.SIGTERM):  # the parent decides whether it is too late
        signal.signal(stop, signal.SIG_IGN)
    exit_with_parent()
    try:
        for item in news:
            pipe.send(item)
            if isinstance(item, Summary):
                with suppress(StopIteration):
                    news.send(pipe.recv())
        pipe.send(None)
    except Exception as error:
        pipe.send(_Failed(error, traceback.format_exc()))


def _receive(fork: _Fork) -> News:
    with fork.held:
        try:
            while (item := fork.pipe.recv()) and not isinstance(item, _Failed):
                if run_id := (yield item):
                    fork.pipe.send(run_id)
        except (EOFError, OSError):
            raise MemoryError(KILLED) from None
        if item:
            raise item.error from RuntimeError(item.traceback)
