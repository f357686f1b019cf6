"""What the UI shows of the outlook."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from pricing_assets.pipeline.charts import BLUE, GREY, ORANGE, new_figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def nights_by_week(weeks: pd.DataFrame) -> Figure:
    figure, (panel,) = new_figure("Nights that your units will sell, by week")
    panel.bar(weeks["week"], weeks["booked"], width=5.5, color=BLUE, label="On the books")
    panel.plot(weeks["week"], weeks["expected"], color=ORANGE, label="Expected in the end")
    panel.plot(weeks["week"], weeks["usual"], color=GREY, linestyle="--", label="Usual")
    panel.set(ylabel="Nights", ylim=(0, None))
    panel.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3)
    return figure
