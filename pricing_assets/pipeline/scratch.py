"""Runs' scratch folders. A run holds a lock in its own, which shows that it is alive."""

import glob
import shutil
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from pricing_assets.home import Home


@contextmanager
def scratch_folder(home: Home, run_id: str) -> Iterator[Path]:
    folder = _root(home) / socket.gethostname() / run_id
    alive = FileLock(folder / "alive.lock")
    with _guard(home):
        folder.mkdir(parents=True, exist_ok=True)
        alive.acquire()
    try:
        yield folder
    finally:
        with _guard(home):
            alive.release()
            shutil.rmtree(folder, ignore_errors=True)


def live_runs(home: Home, *, this_machine: bool = False) -> set[str]:
    """The ids of the runs under way."""
    machine = glob.escape(socket.gethostname()) if this_machine else "*"
    with _guard(home):
        folders = _root(home).glob(f"{machine}/*")
        return {folder.name for folder in folders if is_held(folder / "alive.lock")}


def clear_dead_runs(home: Home) -> set[str]:
    """Remove the folders that killed runs left behind, and return those runs' ids."""
    with _guard(home):
        dead = [folder for folder in _root(home).glob("*/*") if not is_held(folder / "alive.lock")]
        for folder in dead:
            shutil.rmtree(folder, ignore_errors=True)
    return {folder.name for folder in dead}


def is_held(lock: Path) -> bool:
    """Whether a living process holds a lock. The system frees those of the dead."""
    try:
        with FileLock(lock, blocking=False):
            return False
    except Timeout:
        return True


def _root(home: Home) -> Path:
    return home.private / "scratch"


def _guard(home: Home) -> FileLock:
    """Keeps a folder from being taken for dead between its making and its locking."""
    return FileLock(home.private / "scratch.lock")
