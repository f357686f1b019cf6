"""The time and peak memory of a `pricing` command, with all the processes that it starts."""

import os
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

import psutil

from pricing_assets_tests.product import PRICING


@dataclass(frozen=True)
class Cost:
    seconds: float
    gigabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.gigabytes:.2f} GB"


def cost_of(home: Path, *arguments: object, **environment: str) -> Cost:
    command = [*PRICING, *map(str, arguments), "--home", str(home)]
    with TemporaryFile() as output:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(command, stdout=output, stderr=output, env=os.environ | environment)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            with suppress(subprocess.TimeoutExpired):
                process.communicate(timeout=0.1)
        seconds = time.perf_counter() - start
        output.seek(0)
        assert process.returncode == 0, output.read().decode()
    return Cost(seconds, peak / 1e9)


def best_cost_of(home: Path, *arguments: object) -> Cost:
    return min((cost_of(home, *arguments) for _ in range(3)), key=lambda cost: cost.seconds)
