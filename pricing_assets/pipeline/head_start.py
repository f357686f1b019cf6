"""Building in a forked process while this one loads Dagster, which takes a third of a small run.

Only a command does so: a fork is safe while it has no threads and has loaded no numerical library.
"""

import os
import signal
import threading
import traceback
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from multiprocessing import Pipe, get_context, parent_process
from multiprocessing.connection import Connection

from pricing_assets.pipeline import running, scratch
from pricing_assets.pipeline.project import Project
from pricing_assets.pipeline.running import Begun, News
from pricing_assets.pipeline.subject import Subject
from pricing_assets.pipeline.summary import Summary
from pricing_assets.pipeline.update import Request

KILLED = "Its process was killed, perhaps for lack of memory."

_started: list[tuple[Request, News]] = []


@contextmanager
def head_start(project: Project, subject: Subject, name: str, request: Request) -> Iterator[None]:
    """Begin the run that is launched within. Nothing is committed unless that run takes it over."""
    with closing(_forked(project, subject, name, request)) as news:
        next(news)
        _started.append((request, news))
        try:
            yield
        finally:
            _started.clear()


def take_over(request: Request) -> News | None:
    """The run that has begun, unless Dagster's history turns out to call for more."""
    if _started:
        expected, news = _started.pop()
        if expected == request:
            return news
        news.close()
    return None


def exit_with_parent() -> None:
    def watch() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _forked(project: Project, subject: Subject, name: str, request: Request) -> News:
    with project.lock(subject.partition(name)), scratch.head_start_folder(project.home) as folder:
        ours, theirs = Pipe()

        def build() -> None:
            afresh = Project(project.home, project.subjects)  # now that the lock is held
            _relay(running.run(afresh, subject, name, request, folder), theirs)

        process = get_context("fork").Process(target=build)
        process.start()
        theirs.close()
        try:
            yield Begun(())
            while item := ours.recv():
                if isinstance(item, tuple):
                    raise item[0] from RuntimeError(item[1])
                if run_id := (yield item):
                    ours.send(run_id)
        except BaseException as error:
            process.kill()
            process.join()
            if isinstance(error, EOFError | ConnectionError):
                raise MemoryError(KILLED) from None
            raise


def _relay(news: News, pipe: Connection) -> None:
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
        pipe.send((error, traceback.format_exc()))
