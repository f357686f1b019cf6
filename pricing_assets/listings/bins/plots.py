"""The bins, and how the forest does."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.figure import Figure
from numpy.typing import NDArray

from pricing_assets.algorithms.arrays import Floats, Integers
from pricing_assets.listings.bins.ranges import Bins
from pricing_assets.pipeline.charts import BLUE, GREY, INK, ORANGE, RED, new_figure

_MOST_LABELLED_BINS = 12


def bin_counts(bins: Bins, counts: Integers, currency: str) -> Figure:
    where = f" in {bins.area.name}" if bins.area else ""
    figure, (axes,) = new_figure(f"Listings by price bin{where}")
    bars = axes.bar(np.arange(len(bins)), counts, width=0.94, color=BLUE)
    if len(bins) <= _MOST_LABELLED_BINS:
        axes.bar_label(bars, fmt="{:,.0f}", padding=2)
    axes.set_xticks(*_edge_ticks(bins))
    axes.set(xlabel=f"Price per night ({currency}); a bin includes its upper edge")
    axes.set(ylabel="Listings", ylim=(0, 1.1 * max(1, counts.max())))
    axes.grid(axis="x", visible=False)
    return figure


def tuning_curves(tuning: pd.DataFrame) -> Figure:
    figure, (left, right) = new_figure("Accuracy by depth, on folds split by host", columns=2)
    tree, forests = tuning[tuning["n_trees"] == 1], tuning[tuning["n_trees"] > 1]
    depths = tree["max_depth"]
    left.plot(depths, 100 * tree["train_accuracy"], "o-", color=ORANGE, label="Training")
    left.plot(depths, 100 * tree["validation_accuracy"], "o-", color=BLUE, label="Held-out hosts")
    left.set_title("One decision tree", loc="left")
    shades = colormaps["Blues"](np.linspace(0.4, 1, forests["n_trees"].nunique()))
    for shade, (size, rows) in zip(shades, forests.groupby("n_trees"), strict=True):
        accuracy = 100 * rows["validation_accuracy"]
        right.plot(rows["max_depth"], accuracy, ".-", color=shade, label=f"{size} trees")
    best = tuning[tuning["is_selected"]]
    accuracy = 100 * best["validation_accuracy"]
    right.plot(best["max_depth"], accuracy, "o", ms=11, mfc="none", mec=RED, label="Selected")
    right.set_title("Held-out forests; the best probabilities win", loc="left")
    for axes in (left, right):
        baseline = 100 * tuning["baseline_accuracy"].iloc[0]
        axes.axhline(baseline, color=GREY, ls="--", label="Most common bin")
        axes.set(xlabel="Depth limit", ylabel="Listings in the right bin (%)", xticks=depths)
        axes.legend(
            loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=3, columnspacing=1, fontsize=8.5
        )
    figure.subplots_adjust(bottom=0.27)
    return figure


def confusion_matrix(confusion: pd.DataFrame, bins: Bins, currency: str) -> Figure:
    counts = confusion["n_listings"].to_numpy().reshape(len(bins), len(bins))
    shares = 100 * counts / counts.sum(axis=1, keepdims=True).clip(min=1)
    figure, (axes,) = new_figure("Predicted against actual bin, on held-out hosts", size=(9, 5.4))
    figure.subplots_adjust(left=0.13)
    image = axes.imshow(shares, cmap="Blues", vmin=0, origin="lower", aspect="auto")
    figure.colorbar(image, label="Share of the actual bin's listings (%)")
    if len(bins) <= _MOST_LABELLED_BINS:
        axes.set_title("Numbers are listings; the diagonal is right", loc="left")
        for actual, predicted in zip(*np.nonzero(counts), strict=True):
            colour = "white" if shares[actual, predicted] > 0.6 * shares.max() else INK
            text = f"{counts[actual, predicted]:,}"
            axes.text(predicted, actual, text, ha="center", va="center", color=colour)
    axes.set_xticks(*_edge_ticks(bins))
    axes.set_yticks(*_edge_ticks(bins))
    axes.set_xlabel(f"Predicted price per night ({currency})")
    axes.set_ylabel(f"Asking price per night ({currency})")
    axes.grid(visible=False)
    return figure


def feature_importance(names: Sequence[str], shares: Floats) -> Figure:
    order = np.argsort(shares, kind="stable")
    figure, (axes,) = new_figure("What the forest learns from", size=(9, 1.4 + 0.24 * len(names)))
    figure.subplots_adjust(left=0.28)
    bars = axes.barh([names[feature] for feature in order], 100 * shares[order], color=BLUE)
    axes.bar_label(bars, fmt="{:.1f}", padding=3)
    axes.set(xlabel="Share of the information that all splits gain (%)", xlim=(0, 105))
    axes.grid(axis="y", visible=False)
    return figure


def _edge_ticks(bins: Bins) -> tuple[NDArray[np.floating], list[str]]:
    """Ticks between bars or cells that are centred on their bin's number."""
    shown = np.arange(0, len(bins) + 1, len(bins) // (_MOST_LABELLED_BINS + 1) + 1)
    return shown - 0.5, [f"{edge:,.10g}" for edge in bins.edges[shown]]
