import os
import shutil

import pytest
from filelock import FileLock

from pricing_assets_tests.product import pricing

if "PYTEST_XDIST_WORKER" in os.environ:  # the workers fill the cores as it is
    os.environ.setdefault("PRICING_THREADS", "1")


@pytest.fixture(scope="session")
def sample_home(tmp_path_factory):
    """The simulated inputs after `pricing run`, built once for all workers. Do not change it."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "sample"
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            pricing(folder, "init", folder)
            with pytest.MonkeyPatch.context() as patched:
                patched.setenv("PRICING_THREADS", "2")  # so that its partitions run side by side
                pricing(folder, "run")
    return folder


@pytest.fixture
def home(sample_home, tmp_path):
    """A copy of the sample home that a test may change."""
    return shutil.copytree(sample_home, tmp_path / "a home", symlinks=True)
