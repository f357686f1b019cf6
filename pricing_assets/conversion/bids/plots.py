"""What the UI and the report show of the bids."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from pricing_assets.conversion.axes import say_instead
from pricing_assets.conversion.bids.tables import BID_CURVE, BID_PLAN
from pricing_assets.pipeline.charts import BLUE, GREY, ORANGE, Plot, new_figure
from pricing_assets.pipeline.step import Run
from pricing_assets.warehouse.reader import Reader

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_NO_COSTS = "The metrics have no cost, so spend and profit are unknown."
_NO_VALUES = "Nothing says what a booking is worth, so the bids aim at bookings and not at profit."
_TOTALS = ["expected_cost", "expected_bookings", "expected_revenue", "expected_profit"]


def report_bids(run: Run) -> None:
    curve = run.tables.read(BID_CURVE).set_index("bids")[_TOTALS].astype(float)
    if curve.empty:
        run.report(BID_PLAN, note=_NO_COSTS)
        return
    plan, current = (curve[curve.index == bids].iloc[0].dropna() for bids in ("plan", "current"))
    figures = {str(name): total for name, total in plan.items()}
    figures |= {f"{name}_at_current_bids": total for name, total in current.items()}
    note = "" if "expected_profit" in figures else _NO_VALUES
    run.report(BID_PLAN, figures, [profit_against_budget(run.tables)], note)


def profit_against_budget(tables: Reader) -> Plot:
    """Without values, bookings take the place of profit."""
    curve = tables.frame("FROM bid_curve ORDER BY expected_cost")
    return partial(_curve, curve)


def _curve(curve: pd.DataFrame) -> Figure:
    name = "bookings" if curve["expected_profit"].isna().all() and len(curve) else "profit"
    figure, (panel,) = new_figure(f"Tomorrow's {name} against the budget")
    if curve.empty:
        panel.set_yticks([])
        say_instead(panel, _NO_COSTS)
        return figure
    styles = {
        "alternative": ("The best bids at each spend", "-", BLUE, 0),
        "current": ("Today's bids", "o", GREY, 8),
        "plan": ("The plan", "*", ORANGE, 15),
    }
    for bids, (label, style, colour, size) in styles.items():
        rows = curve[curve["bids"] == bids]
        cost, gain = rows["expected_cost"], rows[f"expected_{name}"]
        if bids != "alternative":
            label += f": spend {cost.iloc[0]:,.0f}, {name} {gain.iloc[0]:,.0f}"
        panel.plot(cost, gain, style, color=colour, markersize=size, label=label)
    panel.set(
        xlabel="Expected spend",
        ylabel=f"Expected {name}",
    )
    figure.subplots_adjust(left=0.12)
    if curve["expected_cost"].max() >= 1000:
        panel.xaxis.set_major_formatter("{x:,.0f}")
        panel.yaxis.set_major_formatter("{x:,.0f}")
    panel.update_datalim([(0, 0)])
    panel.autoscale_view()
    panel.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, fontsize="small")
    return figure
