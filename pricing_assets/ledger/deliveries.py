"""The list of deliveries, and how a look at the folder or a `pricing forget` changes it."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, Self

from pricing_assets.errors import UserError
from pricing_assets.inputs.files import InputFile
from pricing_assets.warehouse.reader import Reader
from pricing_assets.warehouse.schema import Table

UNREAD = ""
"""The `read_with` of a delivery whose file has to be read, or read again."""


@dataclass(eq=False)
class Delivery:
    """One version of one file. `tables.ledger_table` describes the fields."""

    arrival: int
    batch: int
    arrived_on: date | None
    version: int
    source_file: str
    digest: str
    content: int
    file_id: int
    n_bytes: int | None = None
    source: str | None = None
    role: str | None = None
    series: str | None = None
    kind: str = ""
    read_with: str = UNREAD
    n_rows: int = 0
    n_usable: int = 0
    n_warnings: int = 0
    warnings: str | None = None
    facts: str = "{}"
    set_aside: str | None = None
    is_latest: bool = True
    in_folder: bool = True
    is_forgotten: bool = False

    def fact(self, name: str) -> Any:
        return json.loads(self.facts).get(name)


def versions_named(deliveries: Iterable[Delivery], wanted: str) -> list[Delivery]:
    """What NAME stands for: its newest version. NAME@2 is its second, and NAME@all every one."""
    live = sorted((d for d in deliveries if not d.is_forgotten), key=lambda d: d.version)
    if whole := [d for d in live if d.source_file == wanted]:
        return whole[-1:]
    name, _, version = wanted.rpartition("@")
    return [d for d in live if d.source_file == name and version in ("all", str(d.version))]


class Deliveries:
    def __init__(self, stored: Iterable[Delivery]):
        self.all = sorted(stored, key=lambda delivery: delivery.arrival)
        self.batch = 1 + max((delivery.batch for delivery in self.all), default=0)
        """The batch of the files that arrive in this run."""
        # Taken before anything is forgotten, so that no number has two meanings in one run.
        self._last_number = max((max(d.arrival, d.content, d.file_id) for d in self.all), default=0)

    @classmethod
    def read(cls, tables: Reader, ledger: Table) -> Self:
        rows = tables.rows(f"FROM {ledger.name}")
        return cls(Delivery(**dict(zip(ledger.names, row, strict=True))) for row in rows)

    def live(self, kind: str | None = None) -> list[Delivery]:
        """Those that count, in order of arrival."""
        return [d for d in self.all if not d.is_forgotten and kind in (None, d.kind)]

    def copies(self, key: Callable[[Delivery], Any] = lambda d: d.content) -> set[Delivery]:
        """Files that only repeat, under a new name, one that had arrived before."""
        live = self.live()
        originals = {key(delivery): delivery for delivery in reversed(live)}
        first_versions = {delivery.file_id: delivery for delivery in reversed(live)}
        return set(first_versions.values()) - set(originals.values())

    def new(self) -> list[Delivery]:
        """Those that arrive in this run."""
        return [delivery for delivery in self.live() if delivery.batch == self.batch]

    def order_new(self, key: Callable[[Delivery], Any]) -> None:
        """Settle the order of the files that arrive together. Nothing is stored under it yet."""
        new = self.new()
        arrivals = [delivery.arrival for delivery in new]
        for arrival, delivery in zip(arrivals, sorted(new, key=key), strict=True):
            delivery.arrival = arrival
        self.all.sort(key=lambda delivery: delivery.arrival)

    def forget(self, wanted: str, files: Sequence[InputFile]) -> list[Delivery]:
        """Take versions back. One whose file is still there stays listed, so it does not return."""
        chosen = versions_named(self.all, wanted)
        if chosen and chosen[0].source_file == wanted:
            self._require_loaded(chosen[0], files)
        for delivery in chosen:
            was_latest, delivery.is_latest, delivery.is_forgotten = delivery.is_latest, False, True
            delivery.n_warnings, delivery.warnings, delivery.set_aside = 0, None, None
            delivery.facts = "{}"
            if was_latest and (earlier := self._named(delivery.source_file)):
                earlier[-1].is_latest = True
        return chosen

    def compare_with(self, files: Sequence[InputFile]) -> None:
        """Enter the files that are new or changed, and follow those that were renamed."""
        present = {(file.name, file.digest) for file in files}
        vanished = [d for d in self.all if d.in_folder and (d.source_file, d.digest) not in present]
        self._follow_renames(self._unknown(files), vanished)
        for delivery in self.all:
            is_held = delivery.in_folder if delivery.is_forgotten else delivery.is_latest
            delivery.in_folder = is_held and (delivery.source_file, delivery.digest) in present
        self.all = [d for d in self.all if d.in_folder or not d.is_forgotten]
        for file in self._unknown(files):
            self._enter(file)

    def _unknown(self, files: Sequence[InputFile]) -> list[InputFile]:
        """The files that differ from what their name held last. Of copies, the plainest leads."""
        held = {
            (d.source_file, d.digest)
            for d in self.all
            if d.is_latest or (d.is_forgotten and d.in_folder)
        }
        unknown = [file for file in files if (file.name, file.digest) not in held]
        return sorted(unknown, key=lambda file: (file.digest, len(file.name), file.name))

    def _require_loaded(self, newest: Delivery, files: Sequence[InputFile]) -> None:
        """A bare name must not take back a version other than the one that the user sees."""
        name = newest.source_file
        if any(file.name == name and file.digest != newest.digest for file in files):
            raise UserError(
                f"The {name} in the folder is not loaded: it is new, refused or already forgotten. "
                f"To take back the one that was loaded before it, add --version {newest.version}."
            )

    def _follow_renames(self, unknown: list[InputFile], vanished: list[Delivery]) -> None:
        latest = {d.source_file: d for d in self.all if d.is_latest}
        reappeared = {file.digest for file in unknown}
        moved = {delivery for delivery in vanished if delivery.digest in reappeared}
        for file in unknown:
            # Moving a file over another one is overwriting it, unless that one moved too.
            is_free = file.name not in latest or latest[file.name] in moved
            old = next((d for d in vanished if d.digest == file.digest), None)
            if old and is_free:
                vanished.remove(old)
                old.version = self._next_version(file.name)
                # A date in the new name may change what the file means.
                old.source_file, old.read_with = file.name, UNREAD

    def _enter(self, file: InputFile) -> None:
        earlier = self._named(file.name)
        for delivery in earlier:
            delivery.is_latest = delivery.in_folder = False
        self._last_number += 1
        twin = next((d for d in self.all if d.digest == file.digest and not d.is_forgotten), None)
        self.all.append(
            Delivery(
                arrival=self._last_number,
                batch=self.batch,
                arrived_on=twin.arrived_on if twin else date.today(),
                version=self._next_version(file.name),
                source_file=file.name,
                digest=file.digest,
                content=twin.content if twin else self._last_number,
                file_id=earlier[-1].file_id if earlier else self._last_number,
                n_bytes=file.path.stat().st_size,
            )
        )

    def _named(self, name: str) -> list[Delivery]:
        named = (d for d in self.all if d.source_file == name and not d.is_forgotten)
        return sorted(named, key=lambda delivery: delivery.version)

    def _next_version(self, name: str) -> int:
        return 1 + max((d.version for d in self.all if d.source_file == name), default=0)
