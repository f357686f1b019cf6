"""The order in which metrics files apply, and what each is. Only their contents decide."""

import hashlib
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from functools import cache
from typing import Any, Self

from pricing_assets.ledger.deliveries import Delivery
from pricing_assets.ledger.loading import Ledger
from pricing_assets.warehouse.reader import sql_beside


class Role(StrEnum):
    EXPORT = "export"
    """It brings a new last day. What it merely repeats of the export before it changes nothing."""
    RE_EXPORT = "re-export"
    """A correction of about an export's size. What it merely repeats changes nothing either."""
    FIX = "fix"
    """A small correction, of which every row is meant."""
    OLD_EXPORT = "old export"
    """It was made before one that is loaded, so it only adds the days that no file had."""
    REPEAT = "repeat"
    """It has the rows of an earlier delivery, and changes nothing."""
    HALF_COPIED = "half copied"
    """It was only the start of its next version, and changes nothing."""
    PASSED_OVER = "passed over"
    """It lay in the folder unused when the warehouse was upgraded, and changes nothing."""


UNUSED = (Role.REPEAT, Role.HALF_COPIED, Role.PASSED_OVER)


@dataclass(frozen=True)
class Extent:
    """What a file covers, stray days aside."""

    first_day: date
    last_day: date
    n_days: int
    n_rows: int
    n_bookings: float
    n_clickouts: float
    has_only_refunds: bool
    digest: int
    """Equal for files with the same rows, in any order or format."""

    def is_small_beside(self, other: Self) -> bool:
        return 2 * self.n_rows <= other.n_rows


Extents = dict[Delivery, Extent]
"""Files that have no rows are left out."""


def extents_of(ledger: Ledger, stray_days: list[date]) -> Extents:
    rows = ledger.tables.rows(sql_beside(__file__, "file_extents"), stray_days=stray_days)
    found = {content: Extent(*extent) for content, *extent in rows}
    return {d: found[d.content] for d in ledger.deliveries.live() if d.content in found}


def order_new_files(ledger: Ledger, extents: Extents) -> None:
    """By their last day, but a file with a small share of another's rows goes right after it."""
    new = [delivery for delivery in ledger.deliveries.new() if delivery in extents]

    @cache
    def place(delivery: Delivery) -> tuple[Any, ...]:
        if not (own := extents.get(delivery)):
            return ()
        corrected = [
            place(other)
            for other in new
            if other.source == delivery.source
            and own.is_small_beside(extents[other])
            and extents[other].first_day <= own.last_day <= extents[other].last_day
            and not _was_made_before(ledger, extents, delivery, [other])
        ]
        # Of two exports of the same days, the later has had more time for bookings.
        rank = (own.last_day, -own.n_days, own.n_bookings, own.n_clickouts, own.digest)
        return (*max(corrected, default=()), rank)

    ledger.deliveries.order_new(place)


def assign_roles(ledger: Ledger, extents: Extents, trusted_files: list[str]) -> None:
    """Each role follows from the deliveries before it, so a forgotten file leaves no mark."""
    _mark_half_copies(ledger)
    by_source: dict[str | None, list[Delivery]] = {}
    for delivery in ledger.deliveries.live():
        is_held_back = (
            delivery.role == Role.PASSED_OVER and delivery.source_file not in trusted_files
        )
        if is_held_back or (delivery.role == Role.HALF_COPIED and not delivery.is_latest):
            continue
        delivery.role = Role.FIX
        if delivery in extents:
            by_source.setdefault(delivery.source, []).append(delivery)
    for deliveries in by_source.values():
        _assign_in_source(ledger, extents, deliveries, trusted_files)


def _assign_in_source(
    ledger: Ledger, extents: Extents, deliveries: list[Delivery], trusted_files: list[str]
) -> None:
    copies = ledger.deliveries.copies()
    exports: list[Delivery] = []
    originals: dict[int, Delivery] = {}
    restored_batches = set()
    for delivery in deliveries:
        own = extents[delivery]
        original = originals.setdefault(own.digest, delivery)
        if not exports or own.last_day > extents[exports[-1]].last_day:
            delivery.role = Role.EXPORT
            exports.append(delivery)
            continue
        delivery.role = Role.FIX if own.is_small_beside(extents[exports[-1]]) else Role.RE_EXPORT
        if delivery.series:  # from an earlier format, whose figures must stay as they are
            if original is not delivery and delivery in copies:
                delivery.role = Role.REPEAT
        elif original is not delivery:
            # A fix can be made a second time, but not by coming back along with old exports.
            if original.role != Role.FIX:
                restored_batches.add(delivery.batch)
            if delivery.role != Role.FIX or delivery.batch in restored_batches:
                delivery.role = Role.REPEAT
        elif delivery.source_file not in trusted_files and _was_made_before(
            ledger, extents, delivery, exports
        ):
            delivery.role = Role.OLD_EXPORT


def _mark_half_copies(ledger: Ledger) -> None:
    """The start of a file brings no new day, so its broken last row would stand as a fix."""
    paths = {file.name: file.path for file in ledger.run.files}
    overwritten = {d.file_id: d for d in ledger.deliveries.live() if not d.is_latest}
    for whole in ledger.deliveries.new():
        start = overwritten.get(whole.file_id)
        if start and start.n_bytes and start.role in (Role.FIX, Role.RE_EXPORT):
            with paths[whole.source_file].open("rb") as file:
                if hashlib.sha256(file.read(start.n_bytes)).hexdigest() == start.digest:
                    start.role = Role.HALF_COPIED


def _was_made_before(
    ledger: Ledger, extents: Extents, delivery: Delivery, exports: list[Delivery]
) -> bool:
    """An earlier export of a report has the same clickouts, and lacks the late bookings."""
    own = extents[delivery]
    for export in reversed(exports if own.n_days > 1 else []):
        if own.first_day <= extents[export].first_day <= own.last_day < extents[export].last_day:
            select = sql_beside(__file__, "lacks_late_bookings")
            return bool(ledger.tables.value(select, one=delivery.content, other=export.content))
    return False
