"""Whole runs on simulated inputs of two sizes: `python -m benchmarks.scale [name ...]`."""

import sys
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.commands import Cost, cost_of
from pricing_assets.conversion.simulate import Scenario, write_market
from pricing_assets.listings.simulate import write_city

_LAST_DAY = date(2023, 8, 10)  # a history that ran into the future would be set aside as mistyped


def listings(home: Path, count: int) -> Cost:
    write_city(home / "listings" / "city", count)
    return cost_of(home, "run")


def cities(home: Path, count: int) -> Cost:
    for number in range(count):
        write_city(home / "listings" / f"city-{number}", seed=number)
    return cost_of(home, "run")


def hotels(home: Path, count: int) -> Cost:
    """Forty days. 110,000 hotels make a million pairs and 20 million rows."""
    write_market(home / "conversion" / "market", scenario=Scenario(n_hotels=count, n_days=40))
    return cost_of(home, "run")


def history(home: Path, days: int) -> Cost:
    """The cost of one more daily file, after this many days."""
    folder, scenario = (
        home / "conversion" / "market",
        Scenario(n_days=days, first_day=_LAST_DAY - timedelta(days)),
    )
    next_day = write_market(folder, scenario=scenario).next_day.query("n_clickouts > 0")
    cost_of(home, "run")
    name = f"metrics_{scenario.first_day + timedelta(days)}.csv"
    next_day.filter(regex="^(?!true_)").to_csv(folder / name, index=False)
    return cost_of(home, "run")


SIZES = {listings: 50_000, cities: 5, hotels: 11_000, history: 365}


def main(names: list[str]) -> None:
    for work, size in SIZES.items():
        if names and work.__name__ not in names:
            continue
        costs = []
        for count in (size, 10 * size):
            with TemporaryDirectory() as folder:
                costs.append(work(Path(folder), count))
            print(f"{work.__name__} {count:,}: {costs[-1]}", flush=True)
        small, large = costs
        time, memory = large.seconds / small.seconds, large.gigabytes / small.gigabytes
        print(f"  {time:.1f}x the time, {memory:.1f}x the memory")


if __name__ == "__main__":
    main(sys.argv[1:])
