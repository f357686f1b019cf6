import os
import random
import shutil
import subprocess
import time
from contextlib import suppress

import psutil
import pytest

from benchmarks.commands import PRICING
from pricing_assets.subjects import CONVERSION
from pricing_assets_tests.live.server import eventually, processes_of
from pricing_assets_tests.product import contents, pricing, small_market

pytestmark = pytest.mark.slow


def modelled(home):
    """The tables without the ledger's own, which record when each file was seen."""
    ledger = {t.name for s in CONVERSION.steps if s.files for t in s.writes} - {"raw_metrics"}
    return {name: rows for name, rows in contents(home).items() if name not in ledger}


@pytest.mark.parametrize("n_kills", [5, 100])
def test_kills_of_whole_runs(tmp_path, n_kills):
    """Each run loads the same new export. The tables must be wholly from before it or after it."""
    start, home, moments = tmp_path / "start", tmp_path / "home", random.Random(0)
    small_market(start, seed=0)
    pricing(start, "run")
    small_market(start, seed=1)
    shutil.copytree(start, home, symlinks=True)
    began = time.monotonic()
    pricing(home, "run")
    seconds, whole = time.monotonic() - began, [modelled(start), modelled(home)]
    assert whole[0] != whole[1]

    named = os.environ | {"PRICING_HOME": str(home)}  # by which its forks are found too
    for _ in range(n_kills):
        if modelled(home) == whole[1]:  # otherwise the next run also meets what the kill left
            shutil.rmtree(home)
            shutil.copytree(start, home, symlinks=True)
        with subprocess.Popen([*PRICING, "run"], stderr=subprocess.DEVNULL, env=named) as run:
            with suppress(subprocess.TimeoutExpired):  # most often near the commit
                run.wait(moments.triangular(0, seconds, seconds))
            for victim in moments.choice([[run], processes_of(home)]) or [run]:
                with suppress(psutil.NoSuchProcess):
                    victim.kill()
        eventually(lambda: not processes_of(home), seconds=10)
        assert modelled(home) in whole

    pricing(home, "run")
    assert modelled(home) == whole[1]
    assert not list(home.glob(".pricing/scratch/*/*"))
