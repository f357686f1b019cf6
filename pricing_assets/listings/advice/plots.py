"""The plots of advice."""

import numpy as np
import pandas as pd
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from pricing_assets.listings.labels import label_logarithms
from pricing_assets.pipeline.charts import BLUE, GREY, ORANGE, RED, new_figure

_POSITIONS = {"under": BLUE, "fair": GREY, "over": RED}


def asked_against_recommended(priced: pd.DataFrame, currency: str) -> Figure:
    figure, (density, gaps) = new_figure("Asking prices against recommended prices", columns=2)
    asked = np.log10(priced["price"].to_numpy())
    recommended = np.log10(priced["recommended_price"].clip(lower=0.01).to_numpy())
    # Sized by the recommendations, as placeholders would squeeze all real prices into a corner.
    low, high = np.quantile(recommended, [0.002, 0.998]) + np.array([-0.2, 0.3])
    edges = np.linspace(low, high, 41)
    counts = np.histogram2d(asked.clip(low, high), recommended.clip(low, high), [edges, edges])[0]
    cells = density.imshow(
        np.ma.masked_equal(counts, 0),
        origin="lower",
        extent=(low, high, low, high),
        aspect="auto",
        cmap="Blues",
        norm=PowerNorm(0.5, vmin=0),
    )
    figure.colorbar(cells, label="Listings", pad=0.02, ticks=MaxNLocator(4, integer=True))
    density.plot([low, high], [low, high], color=ORANGE, label="Equal")
    density.set_title("Extreme prices are drawn at the edges", loc="left")
    density.set_xlabel(f"Recommended per night ({currency})")
    density.set_ylabel(f"Asked per night ({currency})")
    density.legend(loc="lower right")
    for axis in (density.xaxis, density.yaxis):
        label_logarithms(axis, low, high)

    edges, below = np.linspace(-0.8, 0.8, 50), np.zeros(49)
    ratios = (asked - recommended).clip(edges[0], edges[-1])
    for position, colour in _POSITIONS.items():
        above = below + np.histogram(ratios[priced["position"] == position], edges)[0]
        gaps.stairs(above, edges, baseline=below, fill=True, color=colour, label=position)
        below = above
    label_logarithms(gaps.xaxis, edges[0], edges[-1])
    gaps.set_title("Extreme ratios count in the end bars", loc="left")
    gaps.set_xlabel("Asked ÷ recommended")
    gaps.set_ylabel("Listings")
    gaps.legend(title="Position")
    return figure
