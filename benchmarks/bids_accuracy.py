"""Late bookings, breaks, signals, bids and the week ahead, against known truths.

    python -m benchmarks.bids_accuracy [late breaks signal budget week]

Every case goes through the files and the default settings, on simulated-rough and on markets from
our own simulator.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.optimize import brentq

from benchmarks.data import shared_data
from pricing_assets.conversion.bids.steps import bid_plan
from pricing_assets.conversion.simulate import Scenario, simulate_market
from pricing_assets.pipeline.standalone import Result, build
from pricing_assets.subjects import CONVERSION

PAIR = ["hotel_id", "advertiser_id"]
# The size of simulated-rough, and the effect of the price gap as measured within its pairs.
ROUGH = Scenario(n_hotels=150, n_days=45, drift=0.02, gap_effect=-0.075, weekly_swing=0.2)
SEEDS = (1, 2, 3)
KNOWN_SHARES = (0.5, 0.75, 0.9)
_folders = count()


@dataclass(frozen=True)
class Case:
    """A market whose next day, and perhaps next week, is known."""

    root: Path
    metrics: pd.DataFrame
    hotels: pd.DataFrame
    truth: pd.DataFrame
    next_week: pd.DataFrame | None = None

    @classmethod
    def shared(cls, root: Path) -> "Case":
        folder = shared_data("conversion/simulated-rough")
        files = "metrics.csv.gz", "hotels.csv", "../../reference/simulated-rough-truth.csv"
        return cls(root, *(pd.read_csv(folder / name) for name in files))

    @classmethod
    def simulated(cls, root: Path, seed: int, scenario: Scenario = ROUGH) -> "Case":
        market = simulate_market(seed, scenario)
        return cls(root, market.metrics, market.hotels, market.next_day, market.next_week)

    @property
    def days(self) -> list[int]:
        return sorted(self.metrics["ymd"].unique())

    @cached_property
    def sound(self) -> Result:
        return self.run(self.metrics, backtest_days=14)

    def run(self, *exports: pd.DataFrame, **settings: object) -> Result:
        """Each export is loaded by a run of its own; the models are built after the last."""
        settings = {"backtest_days": 1} | settings  # saves time, and changes no forecast
        root = self.root / str(next(_folders))
        (folder := root / "files").mkdir(parents=True)
        self.hotels.to_csv(folder / "hotels.csv", index=False)
        loading = [step for step in CONVERSION.steps if step.files]
        for export in exports:
            export.to_csv(folder / "metrics.csv", index=False)
            steps, given = (CONVERSION.steps, settings) if export is exports[-1] else (loading, {})
            result = build(
                steps, root, folder=folder, partition=CONVERSION.partition("test"), **given
            )
        return result


def _by_pair(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.astype(dict.fromkeys(PAIR, int)).set_index(PAIR)


def _forecast(result: Result) -> pd.DataFrame:
    return _by_pair(result["conversion_forecast"])


def _total(result: Result) -> float:
    return result["conversion_forecast"]["expected_bookings"].sum()


def late_bookings(case: Case) -> dict[str, float]:
    """The total forecast from incomplete data, over the one from complete data."""
    metrics, days, random = case.metrics, case.days, np.random.default_rng(0)
    known = [metrics["n_bookings"].to_numpy()]
    for later, share in zip((1, *KNOWN_SHARES[::-1]), KNOWN_SHARES[::-1], strict=False):
        known.insert(0, random.binomial(known[0], share / later))

    def export(last: int, first: int) -> pd.DataFrame:
        age = np.clip(last - np.searchsorted(days, metrics["ymd"]), 0, len(KNOWN_SHARES))
        bookings = np.choose(age, known)
        revenue = metrics["revenue"] * bookings / metrics["n_bookings"].clip(lower=1)
        rows = metrics.assign(n_bookings=bookings, revenue=revenue.round(2))
        return rows[rows["ymd"].between(days[first], days[last])]

    lasts = range(max(len(days) - 12, 0), len(days))
    daily = case.run(*(export(last, 0 if last == lasts[0] else max(last - 6, 0)) for last in lasts))
    single = export(lasts[-1], 0)
    is_last = metrics["ymd"] == days[-1]
    morning = metrics[is_last].assign(
        n_clickouts=lambda rows: random.binomial(rows["n_clickouts"], 0.1), n_bookings=0, revenue=0
    )
    morning["cost"] *= morning["n_clickouts"] / metrics["n_clickouts"]
    results = {
        "twelve daily exports": daily,
        "one export and the setting": case.run(single, booking_lag_pct=[50, 75, 90]),
        "one export alone": case.run(single),
        "a partial last day": case.run(pd.concat([metrics[~is_last], morning])),
    }
    return {name: _total(result) / _total(case.sound) for name, result in results.items()} | {
        "learned share of the last day": daily["booking_lag"]["known_share"][0],
        "open alerts": sum(each["conversion_alerts"]["is_open"].sum() for each in results.values()),
    }


def breaks(case: Case) -> dict[str, float]:
    """The second largest advertiser is dead for two days, and another's best pair for three."""
    metrics, days = case.metrics, case.days
    advertiser = metrics.groupby("advertiser_id")["n_bookings"].sum().nlargest(2).index[-1]
    others = metrics[metrics["advertiser_id"] != advertiser]
    running = others[others["ymd"] >= days[-3]].groupby(PAIR).size() == 3
    pair = others.groupby(PAIR)["n_bookings"].sum()[running[running].index].idxmax()
    is_dead = ((metrics["advertiser_id"] == advertiser) & (metrics["ymd"] >= days[-2])) | (
        (metrics[PAIR] == list(pair)).all(axis=1) & (metrics["ymd"] >= days[-3])
    )
    broken = case.run(metrics.assign(**metrics[["n_bookings", "revenue"]].mask(is_dead, 0)))

    before, after = (_forecast(each)["expected_bookings"] for each in (case.sound, broken))
    of_advertiser = before.index.get_level_values("advertiser_id") == advertiser
    of_pair = before.index.isin([pair])
    groups = {"pair": of_pair, "advertiser": of_advertiser, "rest": ~of_pair & ~of_advertiser}
    alerts = broken["conversion_alerts"].query("is_open")
    named = set(alerts[PAIR].fillna("").itertuples(index=False, name=None))
    wanted = {("", str(advertiser)), tuple(map(str, pair))}
    sound = case.sound["conversion_alerts"]
    return {
        **{
            f"kept by the {n}": after[rows].sum() / before[rows].sum() for n, rows in groups.items()
        },
        "named, of two": len(named & wanted),
        "other open alerts": len(named - wanted),
        "open alerts when sound": sound["is_open"].sum(),
        "alerts on any day when sound": len(sound),
    }


def signal(case: Case) -> dict[str, float]:
    """RMSE against the true rate, in points."""
    truth = 100 * _by_pair(case.truth)["true_rate"]
    features = case.sound["lag_features"].query("date == date.max()")
    rates = {
        "with the price gap": _forecast(case.sound)["c2b_pct"],
        "without": _forecast(case.run(case.metrics.drop(columns="price_gap_pct")))["c2b_pct"],
        "pooled rate alone": _by_pair(features)["pooled_c2b_pct"],
    }
    errors = {name: np.sqrt(((rate - truth) ** 2).mean()) for name, rate in rates.items()}
    return errors | {
        "with / without": errors["with the price gap"] / errors["without"],
        "stages / pooled rate": errors["with the price gap"] / errors["pooled rate alone"],
        "the same in backtest log loss": _loss_over_pooled(case.sound),
    }


def _loss_over_pooled(result: Result) -> float:
    scores = result["conversion_scores"].query("metric == 'log_loss_per_click'")
    losses = scores.set_index("model")["value"]
    return losses["hurdle"] / losses["pooled_rate"]


def budget(case: Case) -> dict[str, float]:
    """At 80% of the true spend. The best plan knows the truth, and keeps to the same limits."""
    truth = _by_pair(case.truth)
    cpc, worth = truth["true_cpc"], truth["true_rate"] * truth["true_value"]
    limit = 0.8 * (truth["true_clickouts"] * cpc).sum()

    def outcome(bids: pd.Series) -> tuple[float, float]:
        clicks = truth["true_clickouts"] * bids / cpc
        return (clicks * bids).sum(), (clicks * (worth - bids)).sum()

    def ideal(multiplier: float) -> pd.Series:
        return (multiplier * worth / 2).clip(cpc / 2, cpc * 1.5)

    sound = case.sound
    planned = build([bid_plan], sound.home.root, partition=sound.partition, daily_budget=limit)
    plan = _by_pair(planned["bid_plan"])
    spend, profit = outcome(plan["bid"].reindex(truth.index).fillna(cpc / 2))
    multiplier = brentq(lambda each: outcome(ideal(each))[0] - limit, 1e-3, 100)
    best, even = outcome(ideal(min(multiplier, 1)))[1], outcome(cpc * 0.8**0.5)[1]
    return {"share of the best gain": (profit - even) / (best - even), "spend": spend / limit}


def week(case: Case) -> dict[str, float]:
    """Against the week that came. The shared market has none, so its last week is held out."""
    if case.next_week is None:
        is_held_out = case.metrics["ymd"] >= case.days[-7]
        actual, result = case.metrics[is_held_out], case.run(case.metrics[~is_held_out])
    else:
        actual, result = case.next_week, case.sound
    came = actual.groupby("ymd")[["n_clickouts", "n_bookings"]].sum().to_numpy()
    outlook = result["conversion_outlook"].groupby("forecast_date")
    expected = outlook[["expected_clickouts", "expected_bookings"]].sum().to_numpy()
    return {
        "mean error of daily clicks": np.abs(expected[:, 0] / came[:, 0] - 1).mean(),
        "error of total bookings": expected[:, 1].sum() / came[:, 1].sum() - 1,
    }


MEASURES: dict[str, Callable[[Case], dict[str, float]]] = {
    "late": late_bookings,
    "breaks": breaks,
    "signal": signal,
    "budget": budget,
    "week": week,
}


def main(names: list[str]) -> None:
    with TemporaryDirectory() as folder:
        root = Path(folder)
        cases = {"simulated-rough": Case.shared(root)}
        for seed in SEEDS:
            cases[f"seed {seed}"] = Case.simulated(root, seed, replace(ROUGH, pauses=False))
        cases["with pauses"] = Case.simulated(root, 4)
        cases["the sample"] = Case.simulated(root, 7, Scenario())
        for name in names or MEASURES:
            scores = pd.DataFrame({label: MEASURES[name](case) for label, case in cases.items()})
            print(f"\n{name}: {MEASURES[name].__doc__}\n{scores.round(3).to_string()}", flush=True)
        if not names or "signal" in names:
            money = shared_data("conversion/display-ads-money")
            partition = CONVERSION.partition("test")
            result = build(CONVERSION.steps, root / "money", folder=money, partition=partition)
            print(
                f"display-ads-money, log loss of stages / pooled: {_loss_over_pooled(result):.4f}"
            )


if __name__ == "__main__":
    main(sys.argv[1:])
