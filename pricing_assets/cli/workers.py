"""Worker processes for `pricing run`: one to a core, each taking partition after partition."""

import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from typing import Any

from pricing_assets.algorithms import cores
from pricing_assets.cli import prepare_process
from pricing_assets.cli.terminal import tell
from pricing_assets.errors import UserError
from pricing_assets.home import Home
from pricing_assets.subjects import BY_COLUMN, open_project
from pricing_assets.warehouse.schema import Partition

_SECONDS_TO_STOP = 3


@dataclass(frozen=True)
class Task:
    home: Home
    column: str
    name: str
    steps: Sequence[str]
    overrides: Mapping[str, Any]
    forced: bool


def run_all(tasks: Sequence[Task]) -> dict[Partition, str]:
    """The reason for each failure. Unlike in a process pool, a killed worker fails one task."""
    waiting, failures = list(reversed(tasks)), {}
    idle: list[Connection] = []
    busy: dict[Any, Task] = {}
    try:
        while waiting or busy:
            while waiting and len(busy) < cores.total():
                worker = idle.pop() if idle else _start_worker()
                busy[worker] = task = waiting.pop()
                tell(f"{task.name}: building {len(task.steps)} steps")
                worker.send(task)
            for finished in wait(list(busy)):
                assert isinstance(finished, Connection)
                task = busy.pop(finished)
                try:
                    reason = finished.recv()
                    idle.append(finished)
                except (EOFError, ConnectionError):
                    reason = "Its process was killed, perhaps for lack of memory."
                if reason:
                    failures[Partition(task.column, task.name)] = reason
    finally:
        _stop_workers(interrupted=bool(busy))
    return failures


def _start_worker() -> Connection:
    ours, theirs = multiprocessing.Pipe()
    multiprocessing.get_context("spawn").Process(target=_work, args=(theirs,)).start()
    theirs.close()
    return ours


def _stop_workers(interrupted: bool) -> None:
    workers = multiprocessing.active_children()
    if interrupted:  # gives Dagster the chance to record how the runs ended
        for worker in workers:
            worker.terminate()
        for worker in workers:
            worker.join(_SECONDS_TO_STOP)
    for worker in workers:
        worker.kill()
        worker.join()


def _work(parent: Connection) -> None:
    prepare_process()
    os.setpgid(0, 0)  # Ctrl-C goes to the parent alone, which decides how the workers stop
    signal.signal(signal.SIGTTOU, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    from pricing_assets.defs.assets import progress
    from pricing_assets.defs.launch import run_steps

    progress.addHandler(_Tell())
    progress.setLevel(logging.INFO)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        while True:
            task: Task = parent.recv()
            subject = BY_COLUMN[task.column]
            steps = [step for step in subject.steps if step.name in task.steps]
            try:
                project = open_project(task.home)
                parent.send(
                    run_steps(project, subject, task.name, steps, task.overrides, task.forced)
                )
            except Exception as error:  # whatever it is, the other partitions go on
                parent.send(str(error) if isinstance(error, UserError) else repr(error))
    except (EOFError, KeyboardInterrupt):
        return


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


class _Tell(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tell(record.getMessage())
