"""The order in which metrics files apply, and what each is. Only their contents decide."""

import hashlib
from bisect import insort
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from functools import cache
from typing import Any, Self

from pricing_assets.conversion.raw import platforms
from pricing_assets.inputs.files import WORKBOOK_ENDINGS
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
    is_adjustment: bool
    digest: int
    """Equal for files with the same rows, in any order or format."""
    figures_digest: int
    """The same without the signals."""
    platform: str | None

    def is_small_beside(self, other: Self) -> bool:
        return 2 * self.n_rows <= other.n_rows

    def ends_within(self, other: Self) -> bool:
        return other.first_day <= self.last_day <= other.last_day

    def is_fix_of(self, export: Self) -> bool:
        """A small file with the export's very period may be a smaller account's routine export."""
        has_its_period = export.first_day == self.first_day < self.last_day == export.last_day
        return self.is_small_beside(export) and not has_its_period


Extents = dict[Delivery, Extent]
"""Files that have no rows are left out."""


def extents_of(ledger: Ledger, stray_days: list[date]) -> Extents:
    rows = ledger.tables.rows(sql_beside(__file__, "file_extents"), stray_days=stray_days)
    found = {content: extent for content, *extent in rows}
    return {
        delivery: Extent(*[*found[delivery.content], delivery.fact("platform")])
        for delivery in ledger.deliveries.live()
        if delivery.content in found
    }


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
            and own.ends_within(extents[other])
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
    copies, originals = ledger.deliveries.copies(), _originals(extents, deliveries)
    # Platforms can share a folder, and each brings its own new days.
    exports_of: dict[str | None, list[Delivery]] = {extents[d].platform: [] for d in deliveries}
    restored_batches = set()
    for delivery in deliveries:
        own, original = extents[delivery], originals[delivery]
        exports = exports_of[own.platform]
        if not exports or own.last_day > extents[exports[-1]].last_day:
            delivery.role = Role.EXPORT
            for platform, listed in exports_of.items():
                if not platforms.differ(platform, own.platform):
                    insort(listed, delivery, key=lambda export: extents[export].last_day)
            continue
        corrected = next((e for e in reversed(exports) if own.ends_within(extents[e])), exports[-1])
        delivery.role = Role.FIX if own.is_fix_of(extents[corrected]) else Role.RE_EXPORT
        if delivery.series:  # from an earlier format, whose figures must stay as they are
            if original is not delivery and delivery in copies:
                delivery.role = Role.REPEAT
        elif original is not delivery:
            # A fix can be made a second time, but not by coming back along with old exports.
            if original.role != Role.FIX or _lacks_late_bookings(ledger, delivery, corrected):
                restored_batches.add(delivery.batch)
            if delivery.role != Role.FIX or delivery.batch in restored_batches:
                delivery.role = Role.REPEAT
        elif delivery.source_file not in trusted_files:
            # Whole days that come with a longer export are more likely an archive than a fix.
            is_archived = (
                delivery.batch == corrected.batch
                and own.n_rows > 1
                and own.last_day < extents[corrected].last_day
                and _lacks_late_bookings(ledger, delivery, corrected)
            )
            if is_archived or _was_made_before(ledger, extents, delivery, exports):
                delivery.role = Role.OLD_EXPORT


def _originals(extents: Extents, deliveries: list[Delivery]) -> dict[Delivery, Delivery]:
    """The first delivery with each one's rows. A workbook stores a signal's 1.4% as 0.014."""
    by_rows: dict[int, Delivery] = {}
    by_figures: dict[tuple[int, bool], Delivery] = {}
    for delivery in deliveries:
        own, is_workbook = (
            extents[delivery],
            delivery.source_file.lower().endswith(WORKBOOK_ENDINGS),
        )
        by_figures.setdefault((own.figures_digest, is_workbook), delivery)
        by_rows.setdefault(
            own.digest, by_figures.get((own.figures_digest, not is_workbook), delivery)
        )
    return {delivery: by_rows[extents[delivery].digest] for delivery in deliveries}


def _mark_half_copies(ledger: Ledger) -> None:
    """The start of a file brings no new day, so its broken last row would stand as a fix."""
    paths = {file.name: file.path for file in ledger.run.files}
    live = ledger.deliveries.live()
    overwritten = {d.file_id: d for d in live if not d.is_latest}
    for whole in ledger.deliveries.new():
        start = overwritten.get(whole.file_id)
        if start and start.n_bytes and start.role in (Role.FIX, Role.RE_EXPORT):
            with paths[whole.source_file].open("rb") as file:
                head = file.read(start.n_bytes)
            # Whole rows that a fix has answered since were a file that grows, not half a copy.
            was_fixed = any(d.role == Role.FIX and d.batch > start.batch for d in live)
            has_grown = was_fixed and head.endswith(b"\n")
            if hashlib.sha256(head).hexdigest() == start.digest and not has_grown:
                start.role = Role.HALF_COPIED


def _was_made_before(
    ledger: Ledger, extents: Extents, delivery: Delivery, exports: list[Delivery]
) -> bool:
    """An earlier export of a report has the same clickouts, and lacks the late bookings."""
    own = extents[delivery]
    for export in reversed(exports if own.n_days > 1 else []):
        if own.first_day <= extents[export].first_day <= own.last_day < extents[export].last_day:
            return _lacks_late_bookings(ledger, delivery, export)
    return False


def _lacks_late_bookings(ledger: Ledger, delivery: Delivery, export: Delivery) -> bool:
    select = sql_beside(__file__, "lacks_late_bookings")
    return bool(ledger.tables.value(select, one=delivery.content, other=export.content))
