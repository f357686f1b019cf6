"""What the UI shows of the fitted stages."""

from __future__ import annotations

import json
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pricing_assets.conversion.axes import say_instead
from pricing_assets.conversion.features.labels import in_words
from pricing_assets.conversion.features.tables import SIGNAL_SUFFIXES
from pricing_assets.conversion.hurdle.tables import HURDLE_MODELS, HURDLE_TUNING
from pricing_assets.conversion.labels import Labels
from pricing_assets.pipeline.charts import BLUE, ORANGE, new_figure
from pricing_assets.pipeline.step import Run

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TITLES = {"classifier": "Classifier: any booking", "regressor": "Regressor: rate if booked"}
_TOP_FEATURES = 10


def report_hurdle(run: Run) -> None:
    models, tuning = run.tables.read(HURDLE_MODELS), run.tables.read(HURDLE_TUNING)
    for stage, model, settings in models[["stage", "model", "settings"]].to_numpy():
        if pd.isna(model):
            note = f"The {stage} had no rows to train on, so the pooled rate stands in for it."
            run.report(HURDLE_MODELS, note=note)
        else:
            run.report(HURDLE_MODELS, {f"{stage}_trees": json.loads(settings)["n_trees"]})
    plot = partial(_importance, models.drop(columns="model"), Labels.read(run.tables))
    run.report(HURDLE_MODELS, plots=[plot])
    if tuning["log_loss"].isna().all():
        note = "There are too few days to validate on, so both stages take the most cautious shape."
        run.report(HURDLE_TUNING, note=note)
    else:
        chosen = tuning.loc[tuning["is_selected"], "log_loss"].iloc[0]
        run.report(
            HURDLE_TUNING, {"validation_log_loss": chosen}, [partial(_search, tuning, chosen)]
        )


def _importance(models: pd.DataFrame, labels: Labels) -> Figure:
    from matplotlib.patches import Patch

    figure, panels = new_figure("What each stage adds to the pooled rate", columns=2)
    figure.subplots_adjust(left=0.23, wspace=0.95)
    for panel, model in zip(panels, models.to_dict("records"), strict=True):
        shares = pd.Series(100 * np.asarray(model["importance"]), index=model["features"])
        top = shares[shares > 0].nlargest(_TOP_FEATURES)[::-1]
        is_signal = top.index.str.endswith(tuple(SIGNAL_SUFFIXES))
        panel.barh(range(len(top)), top, color=[ORANGE if each else BLUE for each in is_signal])
        panel.set_yticks(range(len(top)), [in_words(name, labels) for name in top.index])
        panel.set(title=_TITLES[model["stage"]], xlabel="Share of total gain (%)")
        panel.grid(axis="y", visible=False)
        if top.empty:
            panel.set_yticks([])
            say_instead(panel, "No split")
    if any(name.endswith(tuple(SIGNAL_SUFFIXES)) for name in models["features"].iloc[0]):
        figure.legend(handles=[Patch(color=ORANGE, label="Your signals")], loc="upper right")
    return figure


def _search(tuning: pd.DataFrame, chosen: float) -> Figure:
    figure, panels = new_figure("The search on time-ordered folds", columns=2)
    for panel, (stage, rows) in zip(panels, tuning.groupby("stage"), strict=True):
        strength = rows["n_trees"] * rows["learning_rate"]
        excess = 100 * (rows["log_loss"] / chosen - 1)
        panel.scatter(
            strength,
            excess,
            s=6 * rows["max_leaves"].clip(upper=16),
            color=BLUE,
            alpha=0.6,
            label="Tried (larger: more leaves)",
        )
        selected = rows["is_selected"]
        panel.scatter(
            strength[selected],
            excess[selected],
            marker="*",
            s=140,
            color=ORANGE,
            label="Chosen (a bolder one must win clearly)",
        )
        panel.set(title=_TITLES[str(stage)], xlabel="Trees × learning rate")
    panels[0].set_ylabel("Log loss above the choice (%)")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="upper right", ncols=2)
    return figure
