"""The recommender's plots."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from pricing_assets.listings.plotting.labels import shortened
from pricing_assets.pipeline.charts import BLUE, GREY, INK, ORANGE, new_figure

_MOST_REASONS, _QUANTILES = 14, [0.05, 0.25, 0.75, 0.95]
_MOST_PER_KIND = 5  # of room types, and of areas
_FEWEST_SCORED = 10  # a smaller segment's score is mostly luck
_LONGEST_LABEL = 30


def reason_effects(estimates: pd.DataFrame) -> Figure:
    effects = estimates.filter(like="effect_of_").dropna(axis=1, how="all")
    # Those that move the most listings by the most, with the largest on top.
    effects = effects[effects.abs().sum().nlargest(_MOST_REASONS).index[::-1]]
    low, inner_low, inner_high, high = 100 * np.expm1(effects.quantile(_QUANTILES).to_numpy())
    names = [f"{str(n).removeprefix('effect_of_')} ({c:,})" for n, c in effects.count().items()]
    figure, (axes,) = new_figure("What moves prices in this city", size=(9, 2 + 0.25 * len(names)))
    figure.subplots_adjust(left=0.28)
    axes.set_title("Among the listings that each moves (their number in brackets)", loc="left")
    axes.barh(names, high - low, 0.6, low, color=BLUE, alpha=0.35, label="9 in 10 of them")
    axes.barh(names, inner_high - inner_low, 0.6, inner_low, color=BLUE, label="Half of them")
    axes.use_sticky_edges = False
    axes.axvline(0, color=INK, linewidth=0.8)
    axes.set_xlabel("Effect on the price, against a usual listing (%)")
    figure.legend(loc="upper right", ncols=2)
    return figure


def scores_by_segment(scores: pd.DataFrame) -> Figure:
    errors = scores[scores["metric"] == "median_error_pct"].set_index("segment")
    errors = errors[(errors["n_listings"] >= _FEWEST_SCORED) | (errors.index == "all")]
    by_size = errors.sort_values("n_listings", ascending=False, kind="stable").index
    segments = [
        "all",
        *by_size[by_size.str.startswith("room type")][:_MOST_PER_KIND],
        *errors.index[errors.index.str.startswith("price level")],
        *by_size[by_size.str.startswith("area")][:_MOST_PER_KIND],
    ]
    errors = errors.loc[segments]
    coverage = scores[scores["metric"] == "coverage_pct"].set_index("segment").loc[segments]
    figure, (left, right) = new_figure(
        "The recommender on unseen hosts' prices",
        columns=2,
        size=(9, 1.7 + 0.24 * len(segments)),
    )
    figure.subplots_adjust(left=0.32, wspace=0.08)
    rows = -np.arange(len(segments))
    left.hlines(rows, errors["value"], errors["baseline_value"], color=GREY, linewidth=1)
    left.plot(errors["baseline_value"], rows, "o", color=GREY, label="Neighbourhood median")
    left.plot(errors["value"], rows, "o", color=BLUE, label="Recommender")
    counts = errors["n_listings"].items()
    left.set_yticks(rows, [f"{shortened(str(name), _LONGEST_LABEL)} ({n:,})" for name, n in counts])
    left.set_xlim(left=0)
    left.set_xlabel("Median error (% of the asking price)")
    right.axvline(80, color=ORANGE, label="Aim")
    right.plot(coverage["value"], rows, "o", color=BLUE)
    right.set(yticks=[], ylim=left.get_ylim(), xlim=(min(50, coverage["value"].min() - 3), 102))
    right.set_xlabel("Asking prices within the range (%)")
    figure.legend(loc="lower center", bbox_to_anchor=(0.62, figure.subplotpars.top), ncols=3)
    return figure
