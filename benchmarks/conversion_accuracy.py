"""The conversion forecast beside its peers and baselines, with default settings.

python -m benchmarks.conversion_accuracy
"""

from dataclasses import dataclass
from datetime import timedelta
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.special import xlogy

from benchmarks.data import shared_data
from pricing_assets.pipeline.standalone import Result, build
from pricing_assets.subjects import CONVERSION

SIMULATED = ("simulated-1", "simulated-2", "simulated-3")
PAIR = ["hotel_id", "advertiser_id"]
# The middle of the published grid; the whole search takes many minutes.
_PUBLISHED_POINT = {"n_estimators": [800], "learning_rate": [0.01], "max_depth": [6]}


def run_market(market: str, root: Path) -> Result:
    folder = shared_data(f"conversion/{market}")
    return build(CONVERSION.steps, root, folder=folder, partition=CONVERSION.partition(market))


@dataclass(frozen=True)
class Simulated:
    """A simulated market after a run."""

    history: pd.DataFrame
    hotels: pd.DataFrame
    pairs: pd.DataFrame
    """Each forecast pair: its forecast, features and truth."""

    @classmethod
    def of(cls, market: str, result: Result) -> "Simulated":
        truth = pd.read_csv(
            shared_data(f"reference/{market}-truth.csv"), dtype=dict.fromkeys(PAIR, str)
        )
        rates = result["lag_features"][["date", *PAIR, "pooled_c2b_pct", "shrunk_c2b_pct"]]
        pairs = result["conversion_forecast"].rename(columns={"forecast_date": "date"})
        return cls(
            result["conversion_history"], result["raw_hotels"], pairs.merge(rates).merge(truth)
        )

    def rmse(self, rates: np.ndarray | pd.Series | float) -> float:
        """Against the true rate, in points."""
        return float(100 * np.sqrt(np.mean((rates - self.pairs["true_rate"]) ** 2)))

    def over_truth(self, rates: np.ndarray | pd.Series | float) -> float:
        """Forecast over true rate, both weighted by the day's clicks."""
        clicks = self.pairs["n_clickouts"]
        return float((clicks * rates).sum() / (clicks * self.pairs["true_rate"]).sum())

    @property
    def coverage(self) -> float:
        truth = 100 * self.pairs["true_rate"]
        return float(truth.between(self.pairs["c2b_low_pct"], self.pairs["c2b_high_pct"]).mean())


def simulated_scores(market: Simulated) -> dict[str, float]:
    from benchmarks.conversion_peers import gpboost_rates, published_rates

    history, pairs = market.history, market.pairs
    forecasts = {
        "published recipe": published_rates(history, market.hotels, pairs, _PUBLISHED_POINT),
        "one rate for all": history["n_bookings"].sum() / history["n_clickouts"].sum(),
        "each pair shrunk": pairs["shrunk_c2b_pct"] / 100,
        "GPBoost": gpboost_rates(history, market.hotels, pairs),
        "pooled rate alone": pairs["pooled_c2b_pct"] / 100,
        "ours": pairs["c2b_pct"] / 100,
    }
    scores = {f"RMSE, {name}": market.rmse(rates) for name, rates in forecasts.items()}
    return scores | {
        "ours / GPBoost": scores["RMSE, ours"] / scores["RMSE, GPBoost"],
        **{
            f"forecast / truth, {name}": market.over_truth(forecasts[name])
            for name in ("published recipe", "one rate for all", "GPBoost", "ours")
        },
        "share inside the 80% range": market.coverage,
    }


def drifting_scores(result: Result) -> dict[str, float]:
    """Log loss per click over the backtest's last 14 days, for pairs seen before."""
    rows = result["conversion_backtest"].query("not is_new_pair")
    booked, clicks = rows["n_bookings"], rows["n_clickouts"]

    def log_loss(rate: np.ndarray | pd.Series) -> float:
        return float(-(xlogy(booked, rate) + xlogy(clicks - booked, 1 - rate)).sum() / clicks.sum())

    history = result["conversion_history"]
    counts = history.pivot(index="date", columns=PAIR, values=["n_clickouts", "n_bookings"])
    counts = counts.astype(float).fillna(0)
    day = counts.index.get_indexer(rows["forecast_date"] - timedelta(1))
    pair = counts["n_bookings"].columns.get_indexer(pd.MultiIndex.from_frame(rows[PAIR]))

    def smoothed(half_life: float, prior_clicks: float) -> np.ndarray:
        sums = counts.ewm(halflife=half_life).sum()
        bookings, clickouts = sums["n_bookings"].to_numpy(), sums["n_clickouts"].to_numpy()
        market = (bookings.sum(axis=1) / clickouts.sum(axis=1))[day]
        return (bookings[day, pair] + prior_clicks * market) / (clickouts[day, pair] + prior_clicks)

    smoothings = product((0.5, 1, 1.5, 2, 3, 5, 7, 14), (0.3, 1, 3, 10, 30))
    return {
        "one rate for all": log_loss(rows["market_c2b_pct"] / 100),
        "each pair shrunk": log_loss(rows["shrunk_c2b_pct"] / 100),
        "best smoothing in hindsight": min(log_loss(smoothed(*each)) for each in smoothings),
        "pooled rate alone": log_loss(rows["pooled_c2b_pct"] / 100),
        "ours": log_loss(rows["c2b_pct"] / 100),
    }


def main() -> None:
    scores = pd.DataFrame()
    with TemporaryDirectory() as root:
        for market in SIMULATED:
            result = run_market(market, Path(root, market))
            scores[market] = pd.Series(simulated_scores(Simulated.of(market, result)))
        drifting = drifting_scores(run_market("display-ads", Path(root, "display-ads")))
    print("The day after the metrics, against the true rate (RMSE in points)")
    print(scores.assign(mean=scores.mean(axis=1)).round(4).to_string())
    print("\ndisplay-ads, last 14 days, log loss per click")
    print(pd.Series(drifting).round(4).to_string())


if __name__ == "__main__":
    main()
