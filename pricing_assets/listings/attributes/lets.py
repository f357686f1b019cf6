"""Nightly or monthly: lets of four weeks or more are a separate, cheaper market."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pricing_assets.warehouse.schema import Column

if TYPE_CHECKING:
    import pandas as pd

MONTHLY_NIGHTS = 28
# The calendar overrides a listing's stated minimum, so its mean is the stay that guests meet.
_SHORTEST_STAY = ("minimum_nights_avg_ntm", "minimum_nights")

LET_TYPE = Column(
    "let_type",
    "VARCHAR",
    f"monthly where the shortest stay is {MONTHLY_NIGHTS} nights or more, else nightly.",
    required=True,
)
SHORTEST_STAY_SQL = f"coalesce({', '.join(_SHORTEST_STAY)})"
LET_TYPE_SQL = f"if({SHORTEST_STAY_SQL} >= {MONTHLY_NIGHTS}, 'monthly', 'nightly')"


def shortest_stay(listings: pd.DataFrame) -> pd.Series[float]:
    usual, stated = _SHORTEST_STAY
    return listings[usual].fillna(listings[stated])


def is_monthly(listings: pd.DataFrame) -> pd.Series[bool]:
    return shortest_stay(listings) >= MONTHLY_NIGHTS
