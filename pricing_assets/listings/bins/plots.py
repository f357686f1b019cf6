"""The bins, and how the forest does."""

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure

from pricing_assets.listings.bins.features import IN_WORDS
from pricing_assets.listings.bins.ranges import Bins
from pricing_assets.listings.bins.tables import BIN_RANGES, FOREST_CONFUSION, FOREST_TUNING
from pricing_assets.pipeline.charts import BLUE, GREY, INK, ORANGE, RED, new_figure
from pricing_assets.warehouse.reader import Reader

_MOST_LABELLED_BINS = 12
_LABELS_ACROSS = 28  # how many of the shortest labels fit beside each other


def bin_counts(tables: Reader, currency: str) -> Figure:
    """A histogram: each bar is as wide as its bin, and its area is the bin's listings."""
    bins, counts = Bins.stored(tables), tables.read(BIN_RANGES)["n_listings"].to_numpy()
    edges, widths = bins.edges, np.diff(bins.edges)
    where = f" in {bins.area.name}" if bins.area else ""
    figure, (axes,) = new_figure(f"Listings by price bin{where}")
    # The dearest bin can be many times wider than all the rest, and is then cut short.
    end = min(edges[-1], edges[-2] + (edges[-2] - edges[0])) if len(bins) > 1 else edges[-1]
    unit = 10 ** np.floor(np.log10(max(np.median(widths), 0.01)))
    heights = counts * unit / widths.clip(min=0.01)
    axes.bar(edges[:-1], heights, widths, align="edge", color=BLUE, edgecolor="white")
    if len(bins) <= _MOST_LABELLED_BINS:
        middles = (edges[:-1] + edges[1:].clip(max=end)) / 2
        is_tight = widths.min() < (end - edges[0]) / (_LABELS_ACROSS * 0.7)
        for middle, height, count in zip(middles, heights, counts, strict=True):
            axes.annotate(
                f"{count:,}", (middle, height), (0, 3), textcoords="offset points",
                ha="center", va="bottom", rotation=90 * is_tight,
            )  # fmt: skip
    ticks = [edges[0]]
    for edge in edges[1:][edges[1:] <= end]:
        if edge - ticks[-1] >= (end - edges[0]) / _LABELS_ACROSS * len(f"{edge:,.10g}") / 3:
            ticks.append(edge)
    axes.set_xticks(ticks, [f"{tick:,.10g}" for tick in ticks])
    cut = f"; the last bin goes on to {edges[-1]:,.10g}" * bool(end < edges[-1])
    axes.set_title(f"Numbers and areas are listings{cut}", loc="left")
    axes.set(xlabel=f"Price per night ({currency}); a bin includes its upper edge")
    axes.set(ylabel=f"Listings per {unit:,.10g} of price", ylim=(0, 1.25 * (heights.max() or 1)))
    if end > edges[0]:
        axes.set_xlim(edges[0], end)
    axes.grid(axis="x", visible=False)
    return figure


def tuning_curves(tables: Reader) -> Figure:
    tuning = tables.read(FOREST_TUNING)
    figure, panels = new_figure("Tuning, on folds split by host", columns=3, size=(9, 4.4))
    figure.subplots_adjust(bottom=0.29, wspace=0.36)
    of_tree, by_accuracy, by_error = panels
    tree, forests = tuning[tuning["n_trees"] == 1], tuning[tuning["n_trees"] > 1]
    depths, best = tree["max_depth"], tuning[tuning["is_selected"]]
    of_tree.plot(depths, 100 * tree["train_accuracy"], "o-", color=ORANGE, label="Training")
    of_tree.plot(
        depths, 100 * tree["validation_accuracy"], "o-", color=BLUE, label="Held-out hosts"
    )
    shades = colormaps["Blues"](np.linspace(0.4, 1, forests["n_trees"].nunique()))
    for axes, score, scale in (
        (by_accuracy, "validation_accuracy", 100),
        (by_error, "validation_error", 1),
    ):
        for shade, (size, rows) in zip(shades, forests.groupby("n_trees"), strict=True):
            axes.plot(rows["max_depth"], scale * rows[score], ".-", c=shade, label=f"{size} trees")
        axes.plot(
            best["max_depth"],
            scale * best[score],
            "o",
            ms=11,
            mfc="none",
            mec=RED,
            label="Selected",
        )
    for axes in (of_tree, by_accuracy):
        baseline = 100 * tuning["baseline_accuracy"].iloc[0]
        axes.axhline(baseline, color=GREY, ls="--", label="Most common bin")
        axes.set_ylabel("Listings in the right bin (%)")
    by_error.set_ylabel("Ranked probability score")
    titles = ("One decision tree", "Forests: held-out accuracy", "Forests: lowest score wins")
    for axes, title in zip(panels, titles, strict=True):
        axes.set_title(title, loc="left")
        axes.set(xlabel="Depth limit", xticks=depths)
    for axes, across, columns in ((of_tree, 0.5, 1), (by_accuracy, 1.2, 3)):
        axes.legend(loc="upper center", bbox_to_anchor=(across, -0.22), ncols=columns)
    return figure


def confusion_matrix(tables: Reader, currency: str) -> Figure:
    bins, confusion = Bins.stored(tables), tables.read(FOREST_CONFUSION)
    counts = confusion["n_listings"].to_numpy().reshape(len(bins), len(bins))
    shares = 100 * counts / counts.sum(axis=1, keepdims=True).clip(min=1)
    figure, (axes,) = new_figure("Predicted against actual bin, on held-out hosts", size=(9, 5.4))
    figure.subplots_adjust(left=0.19, bottom=0.15)
    image = axes.imshow(shares, cmap="Blues", vmin=0, origin="lower", aspect="auto")
    figure.colorbar(image, label="Share of the actual bin's listings (%)")
    if len(bins) <= _MOST_LABELLED_BINS:
        axes.set_title("Numbers are listings; the diagonal is right", loc="left")
        for actual, predicted in zip(*np.nonzero(counts), strict=True):
            colour = "white" if shares[actual, predicted] > 0.6 * shares.max() else INK
            text = f"{counts[actual, predicted]:,}"
            axes.text(predicted, actual, text, ha="center", va="center", color=colour)
    shown = range(0, len(bins), len(bins) // (_MOST_LABELLED_BINS + 1) + 1)
    ranges = [f"{bins.edges[k]:,.10g} to {bins.edges[k + 1]:,.10g}" for k in shown]
    axes.set_xticks(shown, [text.replace(" to ", "\nto ") for text in ranges], fontsize=8.5)
    axes.set_yticks(shown, ranges, fontsize=8.5)
    axes.set_xlabel(f"Predicted bin, per night ({currency})")
    axes.set_ylabel(f"Bin of the asking price, per night ({currency})")
    axes.grid(visible=False)
    return figure


def feature_importance(tables: Reader) -> Figure:
    features = tables.rows(
        "SELECT feature, importance FROM forest_features ORDER BY importance, feature"
    )
    names = [IN_WORDS.get(name, name.replace("_", " ").capitalize()) for name, _ in features]
    figure, (axes,) = new_figure("What the forest learns from", size=(9, 1.4 + 0.24 * len(names)))
    figure.subplots_adjust(left=0.28)
    bars = axes.barh(names, [100 * share for _, share in features], color=BLUE)
    axes.bar_label(bars, fmt="{:.1f}", padding=3)
    axes.set(xlabel="Share of the information that all splits gain (%)", xlim=(0, 105))
    axes.grid(axis="y", visible=False)
    return figure
