"""Following the bid plan for a month of simulated auctions, through daily files and the real steps.

    python -m benchmarks.bids_loop [--seeds 1 2 3] [market ...]

The last two weeks are scored by expected profit: 0 is that of the starting bids, cut evenly to fit
any budget, and 1 that of the best bids for the same budget, knowing the truth.
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.optimize import brentq

from benchmarks.bids_auction import HISTORY_DAYS, PLAN_DAYS, AuctionMarket, Rules
from pricing_assets.algorithms.arrays import Floats
from pricing_assets.pipeline.standalone import Result, build
from pricing_assets.subjects import CONVERSION

MARKETS = {
    "second-price": Rules(is_second_price=True, daily_share=0.8),
    "first-price": Rules(is_second_price=False),
    "monthly": Rules(is_second_price=False, monthly_share=0.5),
    "thin": Rules(is_second_price=True, daily_share=0.8, median_clicks=2),
    "no-bid-column": Rules(is_second_price=True, daily_share=0.8, has_bid_column=False),
    "cancellations": Rules(is_second_price=False, known_shares=(1.5, 1.4, 1.3, 1.2, 1.1)),
}
PLANNED = range(HISTORY_DAYS, HISTORY_DAYS + PLAN_DAYS)
SCORED = PLANNED[17:]
# No bid follows from these, so they are left out to save time.
_UNUSED = ("conversion_profile", "conversion_backtest", "conversion_scores", "forecast_outcomes")
_GRID = np.geomspace(0.02, 12, 300)[:, None]


@dataclass
class Month:
    """What each day of the plan bid and spent, and how its advice was worded."""

    bids: list[Floats]
    spend: list[float]
    n_misworded: int = 0


def budgets(market: AuctionMarket) -> dict[str, float]:
    spend = np.mean([market.expected(day, market.starting_bids)[1].sum() for day in PLANNED])
    rules = market.rules
    if rules.monthly_share:
        return {"monthly_budget": round(rules.monthly_share * spend * PLAN_DAYS)}
    return {"daily_budget": round(rules.daily_share * spend, 2)} if rules.daily_share else {}


def follow(market: AuctionMarket, plan: Callable[[], pd.DataFrame]) -> Month:
    """`plan` gives bid_plan for the day after those that the market has run."""
    bids, month = market.starting_bids, Month([], [])
    for _ in range(HISTORY_DAYS):
        market.run_day(bids)
    for _ in PLANNED:
        advice = market.ids.merge(plan(), how="left")
        before, bids = bids, advice["bid"].fillna(pd.Series(bids)).to_numpy()
        for word, sign in (("Raise", 1), ("Lower", -1), ("Hold", 0)):
            said = advice["reason"].str.startswith(word, na=False) & (before > 0)
            month.n_misworded += int((np.sign((bids - before).round(6)) != sign)[said].sum())
        month.bids.append(bids)
        month.spend.append(market.run_day(bids)["cost"].sum())
    return month


def score(market: AuctionMarket, month: Month) -> dict[str, float]:
    limits = budgets(market)
    budget = limits.get("daily_budget", limits.get("monthly_budget", np.inf) / PLAN_DAYS)

    def totals(bids: Floats) -> Floats:
        return np.mean([market.expected(day, bids)[1:] for day in SCORED], axis=0)

    def within_budget(outcome: Callable[[float], Floats]) -> float:
        """The profit at the largest factor, up to 1, whose cost fits."""
        fits = outcome(1)[0] <= budget
        return outcome(1 if fits else brentq(lambda f: outcome(f)[0] - budget, 1e-3, 1))[1]

    cost, profit = np.stack([market.expected(day, _GRID)[1:] for day in SCORED], axis=1)

    def best(factor: float) -> Floats:
        chosen = (factor * (profit + cost) - cost).argmax(axis=1)[:, None]
        return np.array(
            [np.take_along_axis(each, chosen, 1).sum() for each in (cost, profit)]
        ) / len(SCORED)

    even = within_budget(lambda factor: totals(factor * market.starting_bids).sum(axis=1))
    ours = np.mean([market.expected(d, month.bids[d - HISTORY_DAYS])[2].sum() for d in SCORED])
    spend = month.spend if "monthly_budget" in limits else month.spend[-len(SCORED) :]
    return {
        "share of the gain": (ours - even) / (within_budget(best) - even),
        "spend / budget": np.mean(spend) / budget if limits else np.nan,
        "worded the wrong way": month.n_misworded,
    }


def measure(rules: Rules, seed: int, root: Path) -> dict[str, float]:
    market = AuctionMarket(rules, seed)
    steps = [step for step in CONVERSION.steps if step.name not in _UNUSED]
    (folder := root / "files").mkdir(parents=True)
    results: list[Result] = []
    alerts: set[str] = set()
    rates = []

    def plan() -> pd.DataFrame:
        rows = market.export() if results else market.export(HISTORY_DAYS)
        rows.to_csv(folder / f"metrics-{rows['date'].max()}.csv", index=False)
        results.append(build(steps, root, folder=folder, **budgets(market)))
        alerts.update(results[-1]["conversion_alerts"]["alert_id"])
        advice = market.ids.merge(results[-1]["bid_plan"], how="left")
        true = advice["expected_clickouts"] * market.rate[HISTORY_DAYS + len(rates)]
        rates.append((advice["expected_bookings"].sum(), true.sum()))
        return advice

    month = follow(market, plan)
    forecast, true = np.sum(rates[-len(SCORED) :], axis=0)
    earned = sum(
        (market.expected(day, bids)[2] - market.expected(day, market.starting_bids)[2]).sum()
        for day, bids in zip(PLANNED[:-1], month.bids, strict=False)
    )
    estimate = results[-1]["bid_history"].query("is_followed == True")["added_profit"].sum()
    return score(market, month) | {
        "false alerts": len(alerts),
        "forecast / true bookings": forecast / true,
        "estimated / true earnings": estimate / earned,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("markets", nargs="*", help=f"some of {', '.join(MARKETS)}; default: all")
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    arguments = parser.parse_args()
    for name in arguments.markets or MARKETS:
        scores = {}
        for seed in arguments.seeds:
            with TemporaryDirectory() as folder:
                scores[f"seed {seed}"] = measure(MARKETS[name], seed, Path(folder))
        print(f"\n{name}\n{pd.DataFrame(scores).round(3).to_string()}", flush=True)


if __name__ == "__main__":
    main()
