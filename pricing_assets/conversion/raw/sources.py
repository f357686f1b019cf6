"""Which source each delivery belongs to. A folder declares it, and history follows its files."""

from pricing_assets.errors import UserError
from pricing_assets.ledger.deliveries import Delivery
from pricing_assets.ledger.loading import Ledger, as_table
from pricing_assets.warehouse.reader import sql_beside

SOURCES = "sources/"
TOP = ""
"""The source of the files that lie in the market's folder itself."""


def folder_of(name: str) -> str:
    return name.rpartition("/")[0]


def assign_sources(ledger: Ledger) -> None:
    live, new = ledger.deliveries.live(), ledger.deliveries.new()
    for source in {delivery.source for delivery in live} - {None}:
        _follow_moved_files([delivery for delivery in live if delivery.source == source], new)
    known = {delivery.source for delivery in live}
    parts = {d.file_id: d.source for d in live if _is_part(d)}
    for delivery in new:
        delivery.source = folder_of(delivery.source_file) or parts.get(delivery.file_id, TOP)
        if delivery.source == TOP and any(d.in_folder for d in live if d.file_id in parts):
            raise UserError(
                f"{delivery.source_file} is in no source, and this market's files are added up. "
                f"Move each part's files, old and new, to its own {SOURCES}<name>/."
            )
    if added := {delivery.source for delivery in new} - known:
        _join_continued_sources(ledger, added)


def _is_part(delivery: Delivery) -> bool:
    """Whether format 2 added it up by its name, so that its source has no folder yet."""
    return bool(delivery.source and "/" not in delivery.source)


def _follow_moved_files(members: list[Delivery], new: list[Delivery]) -> None:
    """A moved file takes its earlier versions along. If all go to one folder, so does the rest."""
    files = {delivery.file_id for delivery in members}
    held = [d for d in (*new, *members) if d.in_folder and d.file_id in files]
    home = members[0].source if _is_part(members[0]) else TOP
    folders = {d.file_id: folder_of(d.source_file) or home for d in held}
    if len(destinations := set(folders.values())) == 1:
        folders = dict.fromkeys(files, destinations.pop())
    for delivery in members:
        delivery.source = folders.get(delivery.file_id, delivery.source)


def _join_continued_sources(ledger: Ledger, added: set[str | None]) -> None:
    """A new source that repeats another's clickouts day by day is that source, in a new folder."""
    live = ledger.deliveries.live()
    for source, old in ledger.tables.rows(
        sql_beside(__file__, "alike_sources"), deliveries=as_table(live), added=list(added)
    ):
        members = [delivery for delivery in live if delivery.source == old]
        if left := [delivery.source_file for delivery in members if delivery.in_folder]:
            name = next(delivery.source_file for delivery in live if delivery.source == source)
            raise UserError(
                f"{name} has the same clickouts as {left[-1]}, so they would be counted twice. "
                "Keep the files of one source in one folder: move them, do not copy them."
            )
        for delivery in members:
            delivery.source = source
