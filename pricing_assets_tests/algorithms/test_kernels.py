import os
import subprocess
import sys

CALLEE = """
from pricing_assets.algorithms.kernels import kernel
@kernel()
def inner(): return {}
"""
CALLER = """
from callee import inner, kernel
@kernel()
def outer(): return inner()
print(outer(), len(outer.stats.cache_hits))
"""


def answer(folder, value, cache):
    """What the caller returns, and whether it came from the cache."""
    (folder / "callee.py").write_text(CALLEE.format(value))
    if not (folder / "caller.py").exists():
        (folder / "caller.py").write_text(CALLER)
    command = [sys.executable, "-B", "-c", "import caller"]
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
    return subprocess.check_output(command, cwd=folder, env=environment, text=True).strip()


def test_a_change_to_a_callees_file_alone_reaches_the_caller(tmp_path):
    answers = [answer(tmp_path, value, tmp_path / "cache") for value in (1, 1, 2)]
    assert answers == ["1 0", "1 1", "2 0"]
    assert not (tmp_path / "__pycache__").exists()  # the install may be read-only


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "a file").touch()
    assert answer(tmp_path, 3, tmp_path / "a file" / "cache") == "3 0"
    assert not (tmp_path / "__pycache__").exists()
