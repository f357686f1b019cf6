"""The order in which reservations files apply, and the day that each speaks as of."""

import json
import re
from datetime import date
from pathlib import PurePosixPath
from typing import Any

from pricing_assets.errors import UserError
from pricing_assets.ledger.deliveries import Delivery
from pricing_assets.ledger.loading import Ledger, write_rows
from pricing_assets.listings.bookings.tables import RESERVATION_FILES
from pricing_assets.listings.bookings.vetting import BY_LAST_BOOKING, BY_NAME

# Endings, dates, and the marks that browsers and desktops give to a second copy.
_NOT_THE_UNIT = re.compile(
    r"(\.[a-z]{2,7})+$|(?<!\d)20\d\d([-_.]?)[01]\d\2[0-3]\d(?!\d)( to )?| ?\(\d+\)| - copy\b", re.I
)
_FEW_ROWS = 10
_GENERIC = ("", "calendar", "basic", "ical", "export", "reservations", "bookings", "check-in")


def order_files(ledger: Ledger, settings: object) -> None:
    """Files apply by the day that they speak as of, and then as they arrived.

    A small file with no date in its name is a correction: its last booking says nothing of when
    it was written. Like a file's next version, it goes after what had arrived by then.
    """
    copies = ledger.deliveries.copies()
    files = [
        (delivery, facts)
        for delivery in ledger.deliveries.live("reservations")
        if (facts := json.loads(delivery.facts))["dated_by"] == BY_NAME or delivery not in copies
    ]
    _refuse_other_currencies([delivery for delivery, _ in files])
    places: dict[Delivery, date] = {}
    for delivery, facts in sorted(files, key=lambda file: (file[0].batch, -file[0].n_usable)):
        follows = [
            day
            for other, day in places.items()
            if other.file_id == delivery.file_id
            or (facts["dated_by"] == BY_LAST_BOOKING and _may_correct(delivery, other))
        ]
        places[delivery] = max([_as_of(delivery, facts), *follows])
    ranks = {delivery: at for at, delivery in enumerate(sorted(places, key=places.__getitem__))}
    rows = [
        {
            "precedence": ranks[delivery],
            "content": delivery.content,
            "batch": delivery.batch,
            "source_file": delivery.source_file,
            "as_of": _as_of(delivery, facts),
            "unit": unit_in_name(delivery.source_file),
            "producer": facts["producer"],
        }
        for delivery, facts in files
    ]
    write_rows(ledger.tables, RESERVATION_FILES, rows)


def unit_in_name(name: str) -> str:
    """The unit of a file that names none: its own name, or its folder's if that says nothing."""
    parts = [_NOT_THE_UNIT.sub("", part).strip(" -_.") for part in PurePosixPath(name).parts]
    telling = [part for part in parts if part.casefold() not in _GENERIC]
    return telling[-1] if telling else parts[-1] or "unit"


def _refuse_other_currencies(files: list[Delivery]) -> None:
    names = {code: file.source_file for file in files if (code := file.fact("currency"))}
    if len(names) > 1:
        found = " and ".join(f"{name} is in {code}" for code, name in names.items())
        raise UserError(f"{found}. Convert them to one currency, or give each a city of its own.")


def _may_correct(small: Delivery, large: Delivery) -> bool:
    """Among files that arrive together, more than a few rows are rather an earlier export."""
    is_later = small.batch > large.batch or small.n_usable <= _FEW_ROWS
    return is_later and 2 * small.n_usable <= large.n_usable


def _as_of(delivery: Delivery, facts: dict[str, Any]) -> date:
    return date.fromisoformat(facts["snapshot_date"] or str(delivery.arrived_on))
