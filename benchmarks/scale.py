"""Whole runs on large simulated inputs: `python -m benchmarks.scale [options] [name ...]`.

Each kind of work runs at its usual size and at ten times that, unless `--times` says otherwise.
`--against FOLDER` also times another checkout of the product on the same inputs.
"""

import argparse
import sys
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.commands import PRICING, Cost, cost_of
from pricing_assets.conversion.simulate import Scenario, simulate_market, write_market
from pricing_assets.listings.simulation.city import write_city

Program = Sequence[str]
Costs = Iterator[tuple[str, Cost]]

_LAST_DAY = date(2023, 8, 10)  # a history that ran into the future would be set aside as mistyped
_DAYS, _EXPORTED_DAYS = 40, 7
_KNOWN_BY_AGE = np.array([0.5, 0.75, 0.9, 0.95, 1.0])


def listings(home: Path, count: int, program: Program) -> Costs:
    write_city(home / "listings" / "city", count)
    yield "run", cost_of(home, "run", program=program)


def cities(home: Path, count: int, program: Program) -> Costs:
    for number in range(count):
        write_city(home / "listings" / f"city-{number}", seed=number)
    yield "run", cost_of(home, "run", program=program)


def hotels(home: Path, count: int, program: Program) -> Costs:
    """Forty days. 11,000 hotels make 2 million rows."""
    folder, metrics = _market(home, count)
    is_last = metrics["ymd"] == metrics["ymd"].max()
    metrics[~is_last].to_csv(folder / "metrics.csv", index=False)
    yield "first build", cost_of(home, "run", program=program)
    metrics[is_last].to_csv(folder / "metrics_next.csv", index=False)
    yield "one more day", cost_of(home, "run", program=program)


def rolling(home: Path, count: int, program: Program) -> Costs:
    """The same market with late bookings, whose next export holds its last seven days."""
    folder, metrics = _market(home, count)
    day, _ = pd.factorize(metrics["ymd"], sort=True)

    def export(name: str, first: int, last: int) -> None:
        rows = metrics[(day >= first) & (day <= last)]
        age = last - day[rows.index]
        share = _KNOWN_BY_AGE[age.clip(max=len(_KNOWN_BY_AGE) - 1)]
        known = np.floor(share * rows["n_bookings"] + luck[rows.index])
        revenue = (rows["revenue"] * known / rows["n_bookings"].clip(lower=1)).round(2)
        rows.assign(n_bookings=known.astype(int), revenue=revenue).to_csv(
            folder / name, index=False
        )

    luck = np.random.default_rng(0).random(len(metrics))  # the same in both, so bookings only grow
    export("metrics.csv", 0, _DAYS - 1)
    cost_of(home, "run", program=program)
    export("metrics_next.csv", _DAYS + 1 - _EXPORTED_DAYS, _DAYS)
    yield "one more export", cost_of(home, "run", program=program)


def history(home: Path, days: int, program: Program) -> Costs:
    """The cost of one more daily file, after this many days."""
    folder = home / "conversion" / "market"
    scenario = Scenario(n_days=days, first_day=_LAST_DAY - timedelta(days))
    next_day = write_market(folder, scenario=scenario).next_day.query("n_clickouts > 0")
    cost_of(home, "run", program=program)
    next_day.filter(regex="^(?!true_)").to_csv(folder / f"metrics_{_LAST_DAY}.csv", index=False)
    yield "one more day", cost_of(home, "run", program=program)


def _market(home: Path, n_hotels: int) -> tuple[Path, pd.DataFrame]:
    """A folder with the hotels file, and the metrics of one day more than the first build has."""
    folder = home / "conversion" / "market"
    folder.mkdir(parents=True)
    market = simulate_market(scenario=Scenario(n_hotels=n_hotels, n_days=_DAYS + 1))
    market.hotels.to_csv(folder / "hotels.csv", index=False)
    return folder, market.metrics


SIZES = {listings: 50_000, cities: 5, hotels: 11_000, rolling: 11_000, history: 365}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=", ".join(work.__name__ for work in SIZES))
    parser.add_argument("--against", type=Path, metavar="FOLDER")
    parser.add_argument("--times", type=float, action="append", help="a multiple of the usual size")
    arguments = parser.parse_args()
    programs = [PRICING]
    if checkout := arguments.against:
        # -P keeps the current folder's package from taking the other's place.
        programs.append(("env", f"PYTHONPATH={checkout}", sys.executable, "-P", *PRICING[1:]))
    for work, size in SIZES.items():
        if arguments.names and work.__name__ not in arguments.names:
            continue
        for count in (round(size * times) for times in arguments.times or (1, 10)):
            costs = []
            for program in programs:
                with TemporaryDirectory() as folder:
                    costs.append(dict(work(Path(folder), count, program)))
            ours, *others = costs
            for name, cost in ours.items():
                against = "".join(
                    f"; against {other[name]}: {other[name].seconds / cost.seconds:.2f}x"
                    for other in others
                )
                print(f"{work.__name__} {count:,}, {name}: {cost}{against}", flush=True)


if __name__ == "__main__":
    main()
