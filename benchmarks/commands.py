"""The time and peak memory of a `pricing` command, with all the processes that it starts."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from threading import Thread

import psutil

PRICING = (sys.executable, "-m", "pricing_assets")


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    gigabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.gigabytes:.2f} GB"


def cost_of(home: Path, *arguments: object, program: Sequence[str] = PRICING) -> Cost:
    command = [*program, *map(str, arguments), "--home", str(home)]
    # As in an ordinary install, where Python keeps its bytecode.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    with TemporaryFile() as output:
        start, sizes = time.perf_counter(), [0]
        process = subprocess.Popen(command, stdout=output, stderr=output, env=environment)
        Thread(target=_watch_memory, args=(process, sizes), daemon=True).start()
        process.wait()
        seconds = time.perf_counter() - start
        output.seek(0)
        assert process.returncode == 0, output.read().decode()
    return Cost(seconds, max(sizes) / 1e9)


def _watch_memory(process: subprocess.Popen, sizes: list[int]) -> None:
    while process.returncode is None:
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(process.pid)
            family = [parent, *parent.children(recursive=True)]
            sizes.append(sum(member.memory_info().rss for member in family))
        time.sleep(0.1)


def best_cost_of(home: Path, *arguments: object, program: Sequence[str] = PRICING) -> Cost:
    return min(cost_of(home, *arguments, program=program) for _ in range(3))
