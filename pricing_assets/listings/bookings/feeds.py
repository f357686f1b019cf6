"""An iCal feed as stays. An event's title and notes can name the guest, and are not kept."""

import re
from collections import Counter
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Any

import pyarrow as pa
from icalendar import Calendar, Event

from pricing_assets.errors import UserError
from pricing_assets.inputs import limits
from pricing_assets.inputs.contents import Contents
from pricing_assets.listings.bookings.statuses import BLOCKED, CANCELLED, CONFIRMED
from pricing_assets.listings.bookings.vetting import BY_STAMP, LONGEST_STAY, STAYS, dated, span

_MAX_BYTES = 5_000_000  # some 15,000 events
_BLOCK = re.compile(r"\b(not available|unavailable|blocked|closed|owner stay)\b", re.IGNORECASE)
_AIRBNB_CODE = re.compile(r"/reservations/details/(\w+)")
_DAMAGED = "it is not a whole iCal calendar. Download it again."


def read_feed(path: Path, name: str) -> Contents:
    limits.refuse_above(path.stat().st_size, _MAX_BYTES, "bytes")
    lines = path.read_bytes().splitlines()
    try:
        calendar = Calendar.from_ical(b"\r\n".join(map(bytes.rstrip, lines)))
        events = calendar.events
        rows = [_stay(event) | {"source_row": at} for at, event in enumerate(events, 1)]
        stamps = [_day(stamp) for event in events if (stamp := event.DTSTAMP)]
    except (ValueError, AttributeError):
        raise UserError(_DAMAGED) from None  # the library's message quotes the file
    if any("RRULE" in event for event in events):
        raise UserError("it has events that repeat, which a calendar of stays does not.")

    # Airbnb's code ties a stay to its row in an export, which the event's own id cannot.
    codes = [_AIRBNB_CODE.search(str(event.get("DESCRIPTION", ""))) for event in events]
    uses = Counter(code[1] for code in codes if code)
    for row, code in zip(rows, codes, strict=True):
        if code and uses[code[1]] == 1:
            row["reservation_id"] = code[1]

    table = pa.Table.from_pylist(rows, STAYS)
    day, dated_by = dated(name, None, BY_STAMP)
    return Contents(
        name=name,
        kind="reservations",
        table=table,
        rejected=pa.table({"reason": pa.array([], pa.string())}),
        n_rows=len(rows),
        warnings=[],
        columns=["reservation_id", "check_in", "check_out", "status"],
        headers=[],
        ignored_columns=[],
        snapshot_date=day or max(stamps, default=None),
        dated_by=dated_by,
        producer=str(calendar.get("PRODID", "")) or "unknown",
        **span(table),
    )


def _stay(event: Event) -> dict[str, Any]:
    status = BLOCKED if _BLOCK.search(str(event.get("SUMMARY", ""))) else CONFIRMED
    check_in, check_out = _day(event.start), _day(event.end)
    return {
        "reservation_id": str(event.get("UID", "")) or None,
        "check_in": check_in,
        "check_out": min(max(check_out, check_in + timedelta(days=1)), check_in + LONGEST_STAY),
        "status": CANCELLED if str(event.get("STATUS", "")).upper() == "CANCELLED" else status,
    }


def _day(moment: date) -> date:
    return moment.date() if isinstance(moment, datetime) else moment
