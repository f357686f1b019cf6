"""What the UI shows of late bookings."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from pricing_assets.conversion.lag.tables import BOOKING_LAG
from pricing_assets.pipeline.charts import BLUE, new_figure
from pricing_assets.pipeline.step import Run

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SOURCES = {
    "exports": "Learned from days that were exported more than once",
    "setting": "As the booking_lag_pct setting states it",
    "guess": "Guessed from how poorly the last days convert",
    "assumed": "No day has been exported twice, and the last days look complete",
}


def report_lag(run: Run) -> None:
    share = run.tables.value("SELECT known_share FROM booking_lag WHERE age_days = 0")
    figures = {"known_on_the_last_day_pct": 100 * share}
    if share != 1:
        note = f"An export has {share:.0%} of the bookings that its last day will end with."
        run.report(
            BOOKING_LAG, figures, [partial(_late_bookings, run.tables.read(BOOKING_LAG))], note
        )
    else:
        run.report(BOOKING_LAG, figures)


def _late_bookings(lag: pd.DataFrame) -> Figure:
    figure, (panel,) = new_figure("How bookings arrive and are cancelled")
    bars = panel.bar(lag["age_days"], 100 * lag["known_share"], color=BLUE)
    panel.bar_label(bars, fmt="%.0f", padding=2)
    panel.set(
        title=_SOURCES[lag["source"].iloc[0]],
        xlabel="Days before the export's last day",
        ylabel="Of the final bookings (%)",
        xticks=lag["age_days"],
    )
    panel.margins(y=0.1)
    panel.grid(axis="x", visible=False)
    return figure
