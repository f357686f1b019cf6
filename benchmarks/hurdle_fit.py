"""Tuning and fitting both stages on simulated-1, against the published grid search.

Both sides build their features, search, fit and forecast the next day; ours also fits its mixed
model, draws its plots and commits its tables. The peer's 362 fits take many minutes.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.conversion_accuracy import Simulated, run_market
from benchmarks.conversion_peers import PUBLISHED_GRID, Grid, published_rates
from benchmarks.timing import Comparison, timed
from pricing_assets.conversion.features.steps import lag_features
from pricing_assets.conversion.forecast.steps import conversion_forecast
from pricing_assets.conversion.hurdle.steps import hurdle_models
from pricing_assets_tests.support import build

MARKET = "simulated-1"


def measure(grid: Grid = PUBLISHED_GRID) -> Comparison:
    with TemporaryDirectory() as folder:
        root = Path(folder)
        warmed_up = run_market(MARKET, root)
        our_seconds, _ = timed(
            lambda: build((lag_features, hurdle_models, conversion_forecast), root)
        )
        market = Simulated.of(MARKET, warmed_up)

    given = market.history, market.hotels, market.pairs
    published_rates(*given, {"n_estimators": [5]})
    peer_seconds, rates = timed(lambda: published_rates(*given, grid), repeats=1)
    ours, theirs = market.rmse(market.pairs["c2b_pct"] / 100), market.rmse(rates)
    assert ours <= theirs, (ours, theirs)
    return Comparison(
        "the published grid search",
        our_seconds,
        peer_seconds,
        f"RMSE against the true rate {ours:.2f} points, the peer's {theirs:.2f}",
    )
