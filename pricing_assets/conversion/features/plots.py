"""What the UI shows of the features."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from pricing_assets.conversion.axes import label_days
from pricing_assets.conversion.features.labels import in_words
from pricing_assets.conversion.features.tables import (
    LAG_COLUMNS,
    LAG_FEATURES,
    POOLED_EFFECTS,
    POOLING_DAYS,
)
from pricing_assets.conversion.labels import Labels
from pricing_assets.pipeline.charts import new_figure
from pricing_assets.pipeline.step import Run

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_CORRELATED = [
    *(column.name for column in LAG_COLUMNS),
    "probability_of_booking",
    "pooled_c2b_pct",
    "stars",
    "rating",
    "n_reviews",
]
_CORRELATION_ROWS = 30_000


def report_features(run: Run) -> None:
    labels = Labels.read(run.tables)
    days = run.tables.read(POOLING_DAYS).dropna()
    nouns = {"hotel": labels.hotel, "advertiser": labels.advertiser}
    latest = days.iloc[-1]
    figures = {name: latest[name] for name in ("daily_retention", "pair_sd", "day_sd")}
    run.report(POOLING_DAYS, figures, [partial(_learning, days, nouns)])
    counts = run.tables.rows(
        "SELECT kind, count(id) FROM pooled_effects GROUP BY kind ORDER BY kind"
    )
    run.report(POOLED_EFFECTS, {f"{kind}s": count for kind, count in counts})

    # The latest days that have enough rows, thinned if one is more than enough.
    [(first_day, last_day, n_rows)] = run.tables.rows(
        """
        SELECT min(date), max(date), sum(n_rows) FROM (
            FROM replayed_days
            WHERE date < (SELECT max(date) FROM replayed_days)
            QUALIFY sum(n_rows) OVER (ORDER BY date DESC) - n_rows < $enough
        )
        """,
        enough=_CORRELATION_ROWS,
    )
    sample = run.tables.large_frame(
        f"""
        SELECT {", ".join(_CORRELATED)}, 100 * n_bookings / n_clickouts AS outcome
        FROM lag_features JOIN conversion_history USING (date, hotel_id, advertiser_id)
        WHERE date BETWEEN $first_day AND $last_day
            AND n_clickouts > 0 AND hash(hotel_id, advertiser_id) % $every = 0
        """,
        first_day=first_day,
        last_day=last_day,
        every=max(n_rows // _CORRELATION_ROWS, 1),
    )
    names = [*(in_words(name, labels) for name in _CORRELATED), "Rate on the day itself"]
    matrix = sample.astype(float).corr()
    run.report(LAG_FEATURES, plots=[partial(_correlations, matrix, names)])


def _learning(days: pd.DataFrame, nouns: dict[str, str]) -> Figure:
    figure, (memory, spread) = new_figure(
        "What the pooled model has learned, day by day", columns=2
    )
    memory.plot(days["date"], 100 * days["daily_retention"], marker=".")
    memory.set(title="Memory", ylabel="Evidence kept per day (%)", ylim=(0, 103))
    for name in ("city", "hotel", "advertiser", "pair", "day"):
        label = nouns.get(name, name).capitalize()
        spread.plot(days["date"], days[f"{name}_sd"], marker=".", label=label)
    spread.set(title="How much rates differ", ylabel="Standard deviation (log-odds)")
    spread.set_ylim(0, 1.35 * spread.get_ylim()[1])
    spread.legend(ncols=3, loc="upper left")
    for panel in (memory, spread):
        label_days(panel, days["date"])
    return figure


def _correlations(matrix: pd.DataFrame, names: list[str]) -> Figure:
    figure, (panel,) = new_figure("Correlations between features on the latest days", size=(9, 5.9))
    figure.subplots_adjust(left=0.27, bottom=0.07, top=0.92, right=0.98)
    image = panel.imshow(
        matrix, cmap="RdBu_r", vmin=-1, vmax=1, interpolation="nearest", aspect="auto"
    )
    places = range(len(matrix))
    panel.set_xticks(places, [str(place + 1) for place in places])
    panel.set_yticks(places, [f"{name}  {place + 1}" for place, name in enumerate(names)])
    panel.grid(visible=False)
    figure.colorbar(image, label="Pearson correlation (blank: undefined)")
    return figure
