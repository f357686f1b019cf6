"""What the UI shows of the backtest and its scores."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pricing_assets.conversion.backtest.tables import (
    CONVERSION_BACKTEST,
    CONVERSION_CALIBRATION,
    CONVERSION_SCORES,
)
from pricing_assets.pipeline.charts import BLUE, GREEN, GREY, INK, ORANGE, new_figure
from pricing_assets.pipeline.step import Run

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MODELS = {
    "hurdle": ("Forecast", BLUE),
    "pooled_rate": ("Pooled rate alone", GREEN),
    "shrunk_rate": ("Pair's past rate", ORANGE),
    "market_rate": ("Market's past rate", GREY),
}
_HEADLINES = [
    "log_loss_per_click",
    "forecast_over_actual",
    "recall",
    "precision",
    "mae_nonzero_pct",
]
_POINTS = 2000


def report_backtest(run: Run) -> None:
    busiest = run.tables.frame(
        """
        SELECT c2b_pct, 100 * n_bookings / n_clickouts / known_share AS actual
        FROM conversion_backtest
        ORDER BY n_clickouts DESC, forecast_date, hotel_id, advertiser_id LIMIT $n_points
        """,
        n_points=_POINTS,
    )
    if busiest.empty:
        return
    residuals = run.tables.frame("""
        SELECT
            round(greatest(least(100 * n_bookings / n_clickouts / known_share - c2b_pct, 25), -25))
                AS points,
            sum(n_clickouts)::DOUBLE AS clicks
        FROM conversion_backtest GROUP BY points
    """)
    run.report(CONVERSION_BACKTEST, plots=[partial(_errors, busiest, residuals)])


def _errors(busiest: pd.DataFrame, residuals: pd.DataFrame) -> Figure:
    figure, (against, spread) = new_figure("The backtest, row by row", columns=2)
    against.scatter(busiest["c2b_pct"], busiest["actual"], s=7, alpha=0.3, linewidths=0)
    against.axline((0, 0), slope=1, color=INK, linewidth=0.8, label="Actual = forecast")
    against.set(
        title=f"The {len(busiest):,} rows with most clicks",
        xlabel="Forecast rate (%)",
        ylabel="Actual rate (%)",
    )
    against.legend(loc="upper left", frameon=True)
    shares = 100 * residuals["clicks"] / residuals["clicks"].sum()
    edges = np.arange(residuals["points"].min() - 0.5, residuals["points"].max() + 1)
    spread.hist(residuals["points"], list(edges), weights=shares, histtype="stepfilled")
    spread.set(
        title="Residuals (clipped at ±25)",
        xlabel="Actual − forecast rate (points)",
        ylabel="Share of clickouts (%)",
    )
    return figure


def report_scores(run: Run) -> None:
    table = run.tables.read(CONVERSION_SCORES)
    if table.empty:
        run.report(CONVERSION_SCORES, note="There is no backtest to score.")
        return
    scores = table.pivot(index="metric", columns="model", values="value")
    figures = {str(name): value for name, value in scores["hurdle"][_HEADLINES].dropna().items()}
    figures["baseline_log_loss_per_click"] = scores["shrunk_rate"]["log_loss_per_click"]
    run.report(CONVERSION_SCORES, figures, [partial(_scores, scores)])
    run.report(
        CONVERSION_CALIBRATION,
        plots=[partial(_calibration, run.tables.read(CONVERSION_CALIBRATION))],
    )


def _scores(scores: pd.DataFrame) -> Figure:
    figure, (loss, ours, naive) = new_figure("Backtest scores", columns=3, size=(9, 3.6))
    figure.subplots_adjust(top=0.75, left=0.16, wspace=0.45)
    losses = scores.T["log_loss_per_click"][list(_MODELS)]
    labels, colours = zip(*_MODELS.values(), strict=True)
    bars = loss.barh(labels, losses, color=colours)
    loss.bar_label(bars, fmt="%.4f", padding=3)
    loss.set(title="Log loss per click\n(lower is better)", xlim=(0, 1.45 * losses.max()))
    loss.invert_yaxis()
    loss.grid(visible=False)
    for panel, model in ((ours, "hurdle"), (naive, "shrunk_rate")):
        cells = ["true_negatives", "false_positives", "false_negatives", "true_positives"]
        counts = scores[model][cells].to_numpy().reshape(2, 2)
        panel.imshow(
            np.sqrt(counts), cmap="Blues", vmin=0, vmax=2 * np.sqrt(counts.max()), aspect="auto"
        )
        for (row, column), count in np.ndenumerate(counts):
            panel.text(column, row, f"{count:,.0f}", ha="center", va="center")
        panel.set_xticks([0, 1], ["No booking", "Booking"])
        panel.set_yticks([0, 1], ["No booking", "Booking"], rotation=90, va="center")
        panel.set(title=f"{_MODELS[model][0]}:\npair-days", xlabel="Predicted", ylabel="Actual")
        panel.grid(visible=False)
    return figure


def _calibration(deciles: pd.DataFrame) -> Figure:
    figure, (panel,) = new_figure("Calibration by decile of the forecast", size=(7, 5))
    panel.axline((0, 0), slope=1, color=INK, linewidth=0.8, label="Actual = forecast")
    for model, (label, colour) in reversed(_MODELS.items()):
        rows = deciles[deciles["model"] == model]
        panel.plot(
            rows["forecast_c2b_pct"],
            rows["actual_c2b_pct"],
            "o-",
            color=colour,
            label=label,
            markersize=4,
        )
    panel.set(xlabel="Forecast rate (%)", ylabel="Actual rate (%)")
    panel.legend(loc="upper left")
    return figure
