"""What `--by-month` and the options about costs add to any city's quote."""

from collections.abc import Iterator

import pandas as pd

from pricing_assets.cli.terminal import tell
from pricing_assets.errors import UserError
from pricing_assets.listings.quoting.quote import Quotes
from pricing_assets.listings.revenue.income import Investment
from pricing_assets.listings.revenue.months import MONTHLY, quote_months
from pricing_assets.listings.revenue.season import Season
from pricing_assets.warehouse.reader import Reader

NO_REVENUE = (
    "Nights and revenue are not known for such a place. They are estimated from reviews, and the "
    "city has too few priced listings of its length of let with a year of them."
)
_PLACES_AT_ONCE = 5_000
_TODAY = "SELECT greatest(max(snapshot_date), (SELECT max(as_of) FROM units)) FROM current_listings"


def with_earnings(rows: pd.DataFrame, quotes: Quotes, costs: Investment | None) -> pd.DataFrame:
    """`rows` are indexed as `quotes.prices`. Programs may read by position, so these come last."""
    rows = rows.join(quotes.quoted[["expected_revenue", "nightly_rate", "nights_basis"]])
    if costs is None:
        return rows
    _require_revenue(quotes)
    return rows.assign(**costs.returns(rows))


def months(tables: Reader, quotes: Quotes, costs: Investment | None) -> Iterator[pd.DataFrame]:
    """Batches of rows, indexed as `quotes.prices`. A place without a quote keeps its months."""
    _require_revenue(quotes)
    season = Season.stored(tables, tables.value(_TODAY))
    if season.basis is None:
        tell(
            "Warning: the city has no calendar, so its season is unknown and all nights are alike."
        )
    for start in range(0, len(quotes.prices), _PLACES_AT_ONCE):
        prices = quotes.prices[start : start + _PLACES_AT_ONCE]
        rows = quote_months(tables, season, quotes.quoted.reindex(prices.index))[MONTHLY]
        if costs:
            days = rows["month"].dt.days_in_month
            rows["net_income"] = costs.net(rows["expected_revenue"], days / len(season.nights))
        yield rows.join(prices[["listing_id", "problem"]])


def _require_revenue(quotes: Quotes) -> None:
    if quotes.quoted["expected_revenue"].isna().all():
        raise UserError(NO_REVENUE)
