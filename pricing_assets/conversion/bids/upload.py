"""The changed bids, as rows for a platform's bulk upload."""

from datetime import timedelta
from decimal import Decimal

import pandas as pd

from pricing_assets.conversion.bids.tables import BID_PLAN
from pricing_assets.conversion.labels import Labels
from pricing_assets.errors import UserError
from pricing_assets.warehouse.reader import Reader, sql_beside


def upload_rows(tables: Reader) -> pd.DataFrame:
    """A row for each bid to change. An empty cell leaves things as they are."""
    _require_current(tables)
    labels = Labels.read(tables)
    changes = tables.rows(sql_beside(__file__, "changed_bids"))
    header = [*labels.id_headers, labels.bid_header, "Status"]
    rows = [
        [*labels.cells(hotel_id, advertiser_id), _amount(bid) if bid else None, status or None]
        for hotel_id, advertiser_id, bid, status in changes
    ]
    return pd.DataFrame(rows, columns=header, dtype="str")


def _amount(bid: float) -> str:
    """With cents, and further digits only where the bid has them."""
    return f"{bid:.2f}" if round(bid, 2) == bid else f"{Decimal(str(bid)):f}"


def _require_current(tables: Reader) -> None:
    if trial := tables.trial(BID_PLAN):
        raise UserError(
            f"The bids of {tables.partition} are a trial of {', '.join(trial)}. Put what you want "
            "to keep in pricing.toml, and run `pricing run`."
        )
    [(day, n_bids, reason)] = tables.rows(
        "SELECT max(forecast_date), count(bid), max(reason) FROM bid_plan"
    )
    if day is None:
        raise UserError(f"There is no bid plan for {tables.partition} yet. Run `pricing run`.")
    last_day = tables.value("SELECT max(date) FROM raw_metrics")
    if day != last_day + timedelta(1):
        raise UserError(
            f"The bids of {tables.partition} are for {day}, but the metrics end on {last_day}. "
            "Run `pricing run`."
        )
    if not n_bids:
        raise UserError(reason)
