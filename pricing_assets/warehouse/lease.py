"""Keeping the master attached through a burst of queries."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager

_SECONDS = 0.25
"""The longest that a commit waits for a run that is not querying."""


class Lease:
    """Attaching takes longer than most queries, but a run that stays attached holds up commits."""

    def __init__(self, open_store: Callable[[], AbstractContextManager[None]]):
        self._open_store = open_store
        self._held = ExitStack()
        self._in_use = threading.RLock()
        self._expires = 0.0

    @contextmanager
    def query(self, *, needs_store: bool) -> Iterator[None]:
        """Wrap every query, since one that is under way could keep a detached file open."""
        with self._in_use:
            if needs_store and time.monotonic() >= self._expires:
                self.release()
                self._held.enter_context(self._open_store())
                self._expires = time.monotonic() + _SECONDS
                timer = threading.Timer(_SECONDS, self.release)
                timer.daemon = True
                timer.start()
                self._held.callback(timer.cancel)
            yield

    def release(self) -> None:
        with self._in_use:
            self._expires = 0.0
            self._held.close()
