"""What every speed benchmark returns, and how it is timed."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

Result = TypeVar("Result")


@dataclass(frozen=True)
class Comparison:
    peer: str
    our_seconds: float
    peer_seconds: float
    agreement: str
    """How closely the answers agree, in a few words. The benchmark has asserted it."""

    @property
    def speed_up(self) -> float:
        return self.peer_seconds / self.our_seconds


def timed(work: Callable[[], Result], repeats: int = 3) -> tuple[float, Result]:
    """The shortest wall time of `repeats` calls, and the last result. Warm up before calling."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return min(seconds), result
