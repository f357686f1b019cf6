"""The changed bids, as rows for a platform's bulk upload."""

import json
import shlex
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

import pandas as pd

from pricing_assets.conversion.bids.tables import BID_PLAN
from pricing_assets.conversion.labels import Labels
from pricing_assets.conversion.raw.sources import SOURCES
from pricing_assets.errors import UserError
from pricing_assets.warehouse.reader import Reader, sql_beside


def upload_rows(tables: Reader, source: str | None = None) -> pd.DataFrame:
    """A row for each bid to change, in one source or all. An empty cell changes nothing."""
    _require_current(tables)
    labels, changes = Labels.read(tables), tables.rows(sql_beside(__file__, "changed_bids"))
    sources = _sources(tables, labels)
    choice = " or ".join(f"--source {shlex.quote(name)}" for name in sources)
    if source and source in sources:
        folder, labels = sources[source]
        pairs = set(tables.rows(sql_beside(__file__, "source_pairs"), source=folder))
        changes = [change for change in changes if change[:2] in pairs]
    elif source is not None:
        raise UserError(f"No source of clicks is called {source!r}. Give {choice}.")
    elif _headers_differ([own for _, own in sources.values()]):
        raise UserError(
            f"The sources of {tables.partition} have different headers, so each needs a file of "
            f"its own. Add {choice}."
        )
    header = [*labels.id_headers, labels.bid_header, "Status"]
    rows = [
        [*labels.cells(hotel_id, advertiser_id), _amount(bid) if bid else None, status or None]
        for hotel_id, advertiser_id, bid, status in changes
    ]
    return pd.DataFrame(rows, columns=header, dtype="str")


def _sources(tables: Reader, market: Labels) -> dict[str, tuple[str, Labels]]:
    """Each one's folder and labels, by its name. That of the market's own folder is a dot."""
    sources = {}
    for folder, stated in tables.rows(sql_beside(__file__, "source_headers")):
        labels = Labels(**json.loads(stated)) if stated else market
        name = folder.removeprefix(SOURCES) or "."
        sources[name] = folder, replace(labels, hotel_names=market.hotel_names)
    return sources


def _headers_differ(sources: list[Labels]) -> bool:
    bid_headers = {labels.bid_header for labels in sources} - {Labels.bid_header}
    return len({tuple(labels.id_headers) for labels in sources}) > 1 or len(bid_headers) > 1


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
