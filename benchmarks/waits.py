"""What users wait for: `python -m benchmarks.waits [--against PROGRAM] [name ...]`.

`--against` names another release's `pricing` program, which is timed on the same inputs.
"""

import argparse
import json
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import Request, urlopen

import pandas as pd

from benchmarks.commands import PRICING, Cost, best_cost_of, cost_of
from benchmarks.data import shared_data

Program = Sequence[str]
Costs = Iterator[tuple[str, Cost]]

_UI_RUN = """mutation {launchRun(executionParams: {
    selector: {repositoryLocationName: "pricing_assets.definitions",
               repositoryName: "__repository__", jobName: "refresh_listings"},
    executionMetadata: {tags: [{key: "dagster/partition", value: "%s"}]}}) {__typename}}"""
_DAYS_ADDED = 4


def sample(home: Path, program: Program) -> Costs:
    cost_of(home, "init", program=program)
    cost_of(home, "run", program=program)  # compiles the kernels
    yield "run", cost_of(home, "run", "--force", program=program)
    place = ["--city", "austin-simulated", "--lat", 30.27, "--lon", -97.74]
    yield "one quote", _quote(home, program, *place, "--room-type", "Private room")
    pair = ["--market", "simulated", "--hotel", "1", "--advertiser", "new"]
    yield "quote a new pair", _quote(home, program, *pair)


def next_day(home: Path, program: Program) -> Costs:
    """display-ads without its last days, which then arrive one at a time."""
    folder = home / "conversion" / "ads"
    folder.mkdir(parents=True)
    shutil.copy(shared_data("conversion/display-ads/hotels.csv"), folder)
    metrics = pd.read_csv(shared_data("conversion/display-ads/metrics.csv"), dtype=str)
    days = sorted(metrics["ymd"].unique())[-_DAYS_ADDED:]
    metrics[metrics["ymd"] < days[0]].to_csv(folder / "metrics.csv", index=False)
    yield "first build", cost_of(home, "run", program=program)
    costs = []
    for day in days:
        metrics[metrics["ymd"] == day].to_csv(folder / f"metrics_{day}.csv", index=False)
        costs.append(cost_of(home, "run", program=program))
    mean = sum(cost.seconds for cost in costs) / len(costs)
    yield "one more day", Cost(mean, max(cost.gigabytes for cost in costs))


def nyc(home: Path, program: Program) -> Costs:
    folder = shutil.copytree(shared_data("listings/nyc"), home / "listings" / "nyc")
    yield "run", cost_of(home, "run", program=program)
    yield "nothing to do", best_cost_of(home, "run", program=program)
    query = "SELECT position, median(price) FROM price_recommendations GROUP BY ALL"
    yield "sql", best_cost_of(home, "sql", query, program=program)
    place = ["--city", "nyc", "--lat", 40.73, "--lon", -73.99, "--room-type", "Private room"]
    yield "one quote", _quote(home, program, *place)
    every_row = ["--city", "nyc", "--file", *folder.iterdir(), "--csv"]
    yield "quote every listing", cost_of(home, "quote", *every_row, program=program)


def download(home: Path, program: Program) -> Costs:
    """A whole download through each interface. Only this release can do it."""
    if program != PRICING:
        return
    shutil.copytree(shared_data("downloads/victoria"), home / "listings" / "victoria")
    yield "run", cost_of(home, "run")
    busiest = "SELECT host_id, min(listing_id) FROM price_recommendations GROUP BY 1"
    cost_of(home, "sql", f"{busiest} ORDER BY count(*) DESC LIMIT 1", "--out", home / "host.csv")
    host, listing = pd.read_csv(home / "host.csv", dtype=str).iloc[0]
    city, year = ["--city", "victoria"], ["--from", "2021-10-01", "--to", "2022-09-01"]
    yield "what-if", _quote(home, program, *city, "--listing", listing, "--set", "bedrooms=3")
    yield "quote by night", _quote(home, program, *city, "--listing", listing, *year)
    nights = f"FROM nightly_prices WHERE listing_id = '{listing}'"
    yield "sql, a listing's year", best_cost_of(home, "sql", nights)
    yield "host report", cost_of(home, "report", *city, "--host", host, "--out", home / "a.html")
    yield "city report", cost_of(home, "report", *city, "--out", home / "a.html")
    for table, ending in (("price_recommendations", "xlsx"), ("kriging_grid", "geojson")):
        yield (
            f"export {ending}",
            cost_of(home, "sql", f"FROM {table}", "--out", home / f"a.{ending}"),
        )
    yield from _through_the_ui(home, "victoria")


def _quote(home: Path, program: Program, *arguments: object) -> Cost:
    return best_cost_of(home, "quote", *arguments, program=program)


def _through_the_ui(home: Path, city: str) -> Costs:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def ask(query: str) -> dict:
        body, kind = json.dumps({"query": query}).encode(), {"Content-Type": "application/json"}
        with urlopen(Request(f"http://127.0.0.1:{port}/graphql", body, kind)) as answer:
            return json.load(answer)["data"]

    def status() -> str:
        runs = ask("{runsOrError(limit: 1) {... on Runs {results {status}}}}")
        return runs["runsOrError"]["results"][0]["status"]

    command, start = [*PRICING, "up", "--home", home, "--port", str(port)], time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert any("The UI is at" in line for line in server.stdout)
            assert ask("{assetNodes {id}}")["assetNodes"]
            yield "the UI answers", Cost(time.perf_counter() - start, float("nan"))
            time.sleep(10)  # lets the daemon finish starting
            start = time.perf_counter()
            assert ask(_UI_RUN % city)["launchRun"]["__typename"] == "LaunchRunSuccess"
            while status() not in ("SUCCESS", "FAILURE"):
                time.sleep(0.5)
            assert status() == "SUCCESS"
            yield "a run from the UI", Cost(time.perf_counter() - start, float("nan"))
        finally:
            server.send_signal(signal.SIGINT)


def main() -> None:
    works = {work.__name__: work for work in (sample, next_day, nyc, download)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"some of {', '.join(works)}; default: all")
    parser.add_argument("--against", metavar="PROGRAM")
    options = parser.parse_args()
    for name in options.names or works:
        with TemporaryDirectory() as ours, TemporaryDirectory() as theirs:
            other = dict(works[name](Path(theirs), [options.against])) if options.against else {}
            for what, cost in works[name](Path(ours), PRICING):
                then = other.get(what)
                versus = f"; against {then}: {then.seconds / cost.seconds:.2f}x" if then else ""
                print(f"{name}, {what}: {cost}{versus}", flush=True)


if __name__ == "__main__":
    main()
