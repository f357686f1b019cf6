"""What every speed benchmark returns, and how it is timed."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

Result = TypeVar("Result")

REPEATS = 3
"""Both sides of every comparison get this many, after a warm-up, and keep their best."""


@dataclass(frozen=True)
class Comparison:
    peer: str
    our_seconds: float
    peer_seconds: float
    agreement: str
    """How closely the answers agree, in a few words. The benchmark has asserted it."""
    peer_is_threaded: bool = True

    @property
    def speed_up(self) -> float:
        return self.peer_seconds / self.our_seconds


class MissingPeerError(Exception):
    """The peer is not installed, so its benchmark is skipped."""


def timed(work: Callable[[], Result]) -> tuple[float, Result]:
    """The shortest wall time, and the last result. Warm up before calling."""
    seconds = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return min(seconds), result
