"""The plots of advice."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from pricing_assets.listings.advice import tables as advice
from pricing_assets.listings.plotting.labels import label_logarithms
from pricing_assets.pipeline.charts import BLUE, GREEN, GREY, ORANGE, RED, Plot, new_figure
from pricing_assets.warehouse.reader import Reader

_POSITIONS = {"under": BLUE, "fair": GREY, "over": RED}
_VERDICTS = {
    advice.RAISE: BLUE,
    advice.CONSIDER_RAISING: (BLUE, 0.5),
    advice.KEEP_PREMIUM: GREEN,
    advice.CONSIDER_LOWERING: (RED, 0.5),
    advice.LOWER: RED,
    advice.CHECK_LISTING: ORANGE,
}


def verdicts(tables: Reader, currency: str, host_id: str | None = None) -> Plot:
    """How many listings get each verdict and what is at stake, in the city or for one host."""
    totals = tables.frame(
        """
        SELECT verdict, count(*) AS n_listings, coalesce(sum(money_at_stake), 0) AS money
        FROM price_recommendations
        WHERE $host::VARCHAR IS NULL OR host_id = $host
        GROUP BY verdict
        """,
        host=host_id,
    )
    return partial(_verdicts, totals.set_index("verdict"), currency)


def _verdicts(totals: pd.DataFrame, currency: str) -> Figure:
    totals = totals.reindex([verdict for verdict in advice.VERDICTS if verdict in totals.index])
    figure, (counts, stakes) = new_figure("What listings should do about their price", columns=2)
    figure.subplots_adjust(left=0.16, wspace=0.08)
    colours = [_VERDICTS.get(verdict, GREY) for verdict in totals.index]
    for axes, name, label in (
        (counts, "n_listings", "Listings"),
        (stakes, "money", f"At stake in the next year ({currency})"),
    ):
        bars = axes.barh(totals.index.str.capitalize(), totals[name], color=colours)
        axes.bar_label(
            bars, [f"{total:,.0f}" if total else "" for total in totals[name]], padding=3
        )
        axes.set(xlabel=label, xlim=(0, 1.35 * max(totals[name].max(), 1)), xticks=[])
        axes.invert_yaxis()
        axes.grid(visible=False)
    stakes.tick_params(labelleft=False)
    return figure


def asked_against_recommended(tables: Reader, currency: str) -> Plot:
    priced = tables.frame(
        "SELECT price, recommended_price, position FROM price_recommendations "
        "WHERE position IS NOT NULL"
    )
    return partial(_prices, priced, currency)


def _prices(priced: pd.DataFrame, currency: str) -> Figure:
    figure, (density, gaps) = new_figure("Asking prices against market prices", columns=2)
    asked = np.log10(priced["price"].to_numpy())
    recommended = np.log10(priced["recommended_price"].clip(lower=0.01).to_numpy())
    # Sized by market prices, as a few extreme prices would squeeze the rest into a corner.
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
    density.set_xlabel(f"Market price per night ({currency})")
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
    gaps.set_xlabel("Asked ÷ market price")
    gaps.set_ylabel("Listings")
    gaps.legend(title="Position")
    return figure
