"""What users wait for, through the command line, SQL and the UI: `python -m benchmarks.waits`."""

import pkgutil
import shutil
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

from benchmarks.commands import best_cost_of, cost_of
from pricing_assets import listings
from pricing_assets.subjects import LISTINGS
from pricing_assets.warehouse.draft import Draft
from pricing_assets_tests.live.server import serving
from pricing_assets_tests.product import CITY, MARKET
from pricing_assets_tests.support import build, shared_data

_UI_RUN = """mutation {launchRun(executionParams: {
    selector: {repositoryLocationName: "pricing_assets.definitions",
               repositoryName: "__repository__", jobName: "refresh_listings"},
    executionMetadata: {tags: [{key: "dagster/partition", value: "%s"}]}}) {__typename}}"""


def time_sample(home: Path) -> None:
    cost_of(home, "init")
    cache = {"NUMBA_CACHE_DIR": str(home / "empty cache")}
    print("sample home, compiling:", cost_of(home, "run", **cache))
    cost_of(home, "run", "--force")
    print("sample home:", cost_of(home, "run", "--force"))
    pair = ["--market", MARKET, "--hotel", "1", "--advertiser", "new"]
    print("quote an unseen pair:", best_cost_of(home, "quote", *pair))
    time_current_home(home, CITY, 30.27, -97.74)


def time_nyc(home: Path) -> None:
    folder = shutil.copytree(shared_data("listings/nyc"), home / "listings" / "nyc")
    whole = cost_of(home, "run")
    modelling = modelling_seconds(folder, home / "bare")
    print(f"nyc: {whole}; {1 - modelling / whole.seconds:.0%} is Dagster, storage and plots")
    print(
        "quote all of nyc:",
        cost_of(home, "quote", "--city", "nyc", "--file", *folder.iterdir(), "--csv"),
    )
    time_current_home(home, "nyc", 40.73, -73.99)


def time_current_home(home: Path, city: str, latitude: float, longitude: float) -> None:
    place = ["--city", city, "--lat", latitude, "--lon", longitude, "--room-type", "Private room"]
    query = "SELECT position, median(price) FROM price_recommendations GROUP BY ALL"
    print(f"{city}, nothing to do:", best_cost_of(home, "run"))
    print(f"{city}, sql:", best_cost_of(home, "sql", query))
    print(f"{city}, one quote:", best_cost_of(home, "quote", *place))
    start = time.perf_counter()
    with serving(home) as server:
        assert server.ask("{assetNodes {id}}")["assetNodes"]
        print(f"{city}, UI answering: {time.perf_counter() - start:.1f} s")
        time.sleep(10)  # lets the daemon finish starting
        start = time.perf_counter()
        assert server.ask(_UI_RUN % city)["launchRun"]["__typename"] == "LaunchRunSuccess"
        while server.runs()[0]["status"] not in ("SUCCESS", "FAILURE"):
            time.sleep(1)
        print(f"{city}, a run from the UI: {time.perf_counter() - start:.0f} s")
        assert server.runs()[0]["status"] == "SUCCESS"


def modelling_seconds(folder: Path, root: Path) -> float:
    """The time inside the steps, less what they spend on plots and on writing tables."""
    spent: Counter[str] = Counter()
    inside: list[str] = []

    def counted(kind: str, function: Callable) -> Callable:
        def wrapper(*arguments, **options):
            inside.append(kind)
            start = time.perf_counter()
            try:
                return function(*arguments, **options)
            finally:
                if inside.pop() not in inside:
                    spent[kind] += time.perf_counter() - start

        return wrapper

    with ExitStack() as stack:
        stack.enter_context(mock.patch.object(Draft, "write", counted("other", Draft.write)))
        for found in pkgutil.walk_packages(listings.__path__, f"{listings.__name__}."):
            if found.name.endswith(".plots"):
                module = import_module(found.name)
                for name, function in list(vars(module).items()):
                    if getattr(function, "__module__", "") == found.name and callable(function):
                        stack.enter_context(
                            mock.patch.object(module, name, counted("other", function))
                        )
        steps = [replace(s, function=counted("steps", s.function)) for s in LISTINGS.steps]
        build(steps, root, folder=folder)
    return spent["steps"] - spent["other"]


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        time_sample(Path(scratch, "sample"))
        time_nyc(Path(scratch, "nyc"))
