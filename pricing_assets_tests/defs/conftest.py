import os
import shutil

import pytest

from pricing_assets.defs.instance import open_instance
from pricing_assets.home import Home
from pricing_assets_tests.defs.shop import Shop, hooks

ONE_CORE = {"PRICING_THREADS": "1"}  # so that no run starts a process to draw


@pytest.fixture(scope="session")
def built_shop(tmp_path_factory):
    root = tmp_path_factory.mktemp("shop")
    with pytest.MonkeyPatch.context() as patched:
        patched.setattr("os.environ", os.environ | ONE_CORE)
        with open_instance(Home(root)) as instance:
            shop = Shop(root, instance)
            shop.drop("a", 5)
            assert shop.run().success
    return root


@pytest.fixture
def shop(built_shop, tmp_path, monkeypatch):
    """City `a` has been built from a count of five."""
    for name in ("PRICING_HOME", "DAGSTER_HOME"):  # opening the instance sets them
        monkeypatch.setenv(name, "")
    for name, value in ONE_CORE.items():
        monkeypatch.setenv(name, value)
    home = Home(shutil.copytree(built_shop, tmp_path / "shop", symlinks=True))
    with open_instance(home) as instance:
        yield Shop(home.root, instance)
    hooks.clear()
