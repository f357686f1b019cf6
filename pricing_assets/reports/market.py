"""The report on a market: alerts, bids, the week, and how past forecasts fared."""

from pricing_assets.conversion.alerts.plots import alert_timeline
from pricing_assets.conversion.bids.plots import profit_against_budget
from pricing_assets.conversion.forecast.plots import past_forecasts
from pricing_assets.conversion.outlook.plots import the_week
from pricing_assets.reports.page import records, render
from pricing_assets.subjects import CONVERSION
from pricing_assets.warehouse.reader import Reader, sql_beside

_MOST_BIDS, _MOST_ALERTS, _PAST_DAYS = 25, 20, 14


def market_report(tables: Reader) -> str:
    alerts = records(
        tables, "FROM conversion_alerts ORDER BY is_open DESC, since DESC, expected DESC"
    )
    totals = {row["bids"]: row for row in records(tables, "FROM bid_curve")}
    return render(
        "market",
        CONVERSION,
        tables,
        None,
        alerts=alerts,
        most_alerts=_MOST_ALERTS,
        timeline=alert_timeline(tables) if alerts else None,
        plan=totals.get("plan"),
        current=totals.get("current"),
        moves=records(tables, sql_beside(__file__, "market_moves"))[0],
        bids=records(tables, sql_beside(__file__, "market_bids"), most=_MOST_BIDS),
        curve=profit_against_budget(tables) if totals else None,
        days=records(tables, sql_beside(__file__, "market_week")),
        week=the_week(tables),
        outcomes=records(
            tables, "FROM forecast_outcomes ORDER BY forecast_date DESC LIMIT $n", n=_PAST_DAYS
        ),
        past=past_forecasts(tables),
    )
