"""What is left of a quote's revenue after fees and costs."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import pandas as pd


class Investment(NamedTuple):
    purchase_price: float | None
    yearly_costs: float
    fee_pct: float

    def net(self, revenue: pd.Series, share_of_year: pd.Series | float = 1) -> pd.Series:
        return revenue * (1 - self.fee_pct / 100) - self.yearly_costs * share_of_year

    def returns(self, quotes: pd.DataFrame) -> dict[str, pd.Series]:
        """Net income with its 80% range, and the same as a yield if there is a purchase price."""
        revenues = {"": "expected_revenue", "_low": "revenue_low", "_high": "revenue_high"}
        net = {end: self.net(quotes[name]) for end, name in revenues.items()}
        columns = {f"net_income{end}": income for end, income in net.items()}
        if price := self.purchase_price:
            columns |= {f"yield{end}_pct": 100 * income / price for end, income in net.items()}
        return columns
