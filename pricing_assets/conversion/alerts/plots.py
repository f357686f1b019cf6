"""What the UI and the report show of alerts."""

from __future__ import annotations

from functools import partial
from textwrap import shorten
from typing import TYPE_CHECKING

import pandas as pd

from pricing_assets.conversion.alerts.names import with_names
from pricing_assets.conversion.alerts.tables import CONVERSION_ALERTS
from pricing_assets.conversion.axes import label_days, say_instead
from pricing_assets.pipeline.charts import GREY, RED, Plot, new_figure
from pricing_assets.pipeline.step import Run
from pricing_assets.warehouse.reader import Reader

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_ALERTS, _LONGEST_NAME = 12, 45
_KINDS = {"lost_bookings": "bookings", "lost_clicks": "clickouts", "cost_jump": "cost"}


def report_alerts(run: Run) -> None:
    [(n_open, n_all)] = run.tables.rows(
        "SELECT count(*) FILTER (is_open), count(*) FROM conversion_alerts"
    )
    plots = [alert_timeline(run.tables)] if n_all else []
    run.report(CONVERSION_ALERTS, {"open": n_open, "closed": n_all - n_open}, plots)


def alert_timeline(tables: Reader) -> Plot:
    """The open alerts and the latest closed ones, each as the days that it lasted."""
    alerts = tables.frame(
        "FROM conversion_alerts ORDER BY is_open DESC, since DESC, alert_id LIMIT $most",
        most=_MOST_ALERTS,
    )
    return partial(_timeline, with_names(tables, alerts))


def _timeline(alerts: pd.DataFrame) -> Figure:
    from matplotlib.patches import Patch

    figure, (panel,) = new_figure("Latest breaks", size=(9, 2.2 + 0.28 * len(alerts)))
    if alerts.empty:
        panel.set_yticks([])
        say_instead(panel, "Nothing has broken")
        return figure
    places, half_day = range(0, -len(alerts), -1), pd.Timedelta(hours=12)
    panel.barh(
        places,
        alerts["last_seen"] - alerts["since"] + 2 * half_day,
        left=alerts["since"] - half_day,
        height=0.6,
        color=[RED if is_open else GREY for is_open in alerts["is_open"]],
    )
    names = [
        shorten(who, _LONGEST_NAME, placeholder="…") + f" and {n - 1} more" * (n > 1)
        for who, n in zip(alerts["who"], alerts["n_breaks"].fillna(1), strict=True)
    ]
    panel.set(yticks=places, yticklabels=names, ylim=(-len(alerts), 1))
    figure.subplots_adjust(left=0.04 + 0.0085 * max(map(len, names)), right=0.8)
    sizes = [
        f"{_KINDS[kind]}: {actual / max(expected, 1e-9):.0%} of usual"
        for kind, actual, expected in alerts[["kind", "actual", "expected"]].to_numpy()
    ]
    right = panel.twinx()
    right.set(yticks=places, yticklabels=sizes, ylim=panel.get_ylim())
    right.grid(visible=False)
    last_day = alerts["last_seen"].max()
    first_day = min(alerts["since"].min(), last_day - pd.Timedelta(days=6))
    panel.set_xlim(first_day - 2 * half_day, last_day + 2 * half_day)
    label_days(panel, pd.Series(pd.date_range(first_day, last_day)))
    panel.grid(axis="y", visible=False)
    keys = [Patch(color=RED, label="Open"), Patch(color=GREY, label="Closed")]
    figure.legend(handles=keys, loc="upper right", ncols=2)
    return figure
