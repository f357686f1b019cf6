import random
import subprocess
import time
from contextlib import suppress

import psutil
import pytest

from pricing_assets_tests.live.server import eventually, processes_of
from pricing_assets_tests.product import PRICING, contents, pricing, small_market

pytestmark = pytest.mark.slow


def test_a_hundred_kills_of_whole_runs(tmp_path):
    """The market alternates between two inputs. The tables must be wholly of one or the other."""
    home, whole, moments = tmp_path / "home", [], random.Random(0)
    for seed in (0, 1):
        small_market(home, seed=seed)
        start = time.monotonic()
        pricing(home, "run")
        seconds = time.monotonic() - start
        whole.append(contents(home))
    assert whole[0] != whole[1]

    for _ in range(100):
        wanted = 1 - whole.index(contents(home))
        small_market(home, seed=wanted)
        with subprocess.Popen([*PRICING, "run", "--home", home], stderr=subprocess.DEVNULL) as run:
            with suppress(subprocess.TimeoutExpired):  # most often near the commit
                run.wait(moments.triangular(0, seconds, seconds))
            for victim in moments.choice([[run], processes_of(home)]) or [run]:
                with suppress(psutil.NoSuchProcess):
                    victim.kill()
        eventually(lambda: not processes_of(home), seconds=10)
        assert contents(home) in whole

    pricing(home, "run")
    assert contents(home) == whole[wanted]
    assert not list(home.glob(".pricing/scratch/*/*"))
