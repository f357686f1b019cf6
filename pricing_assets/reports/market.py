"""The report for a market's client: last month, open alerts, the bids and the week ahead."""

from pricing_assets.conversion.alerts.plots import alert_timeline
from pricing_assets.conversion.bids.planning import BidTerms
from pricing_assets.conversion.bids.plots import profit_against_budget
from pricing_assets.conversion.bids.settings import BidSettings
from pricing_assets.conversion.forecast.plots import past_forecasts
from pricing_assets.conversion.labels import Labels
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
    labels, terms = Labels.read(tables), BidTerms.read(tables)
    settings = terms.settings if terms else BidSettings.model_validate({})
    months = records(tables, sql_beside(__file__, "market_months"), **dict(settings))
    return render(
        "market",
        CONVERSION,
        tables,
        labels.currency or None,
        labels=labels,
        settings=settings,
        months=months,
        last=next((each for each in months if each["is_over"]), months[0] if months else None),
        open=[alert for alert in alerts if alert["is_open"]],
        closed=[alert for alert in alerts if not alert["is_open"]][:_MOST_ALERTS],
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
