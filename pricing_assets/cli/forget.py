"""`pricing forget`: the only thing that removes data."""

from collections.abc import Sequence
from pathlib import Path

from pricing_assets.cli.run import take_back
from pricing_assets.cli.terminal import show, tell
from pricing_assets.errors import UserError
from pricing_assets.home import Home
from pricing_assets.ledger.deliveries import Deliveries
from pricing_assets.ledger.tables import is_ledger
from pricing_assets.pipeline.project import Project
from pricing_assets.pipeline.subject import Subject
from pricing_assets.subjects import BY_COLUMN, open_project
from pricing_assets.warehouse.reader import Reader

_NAMES_LISTED = 12


def forget_partition(home: Home, column: str, name: str) -> None:
    from pricing_assets.defs import history  # Dagster is slow to import, and a refusal needs none

    project, subject = open_project(home), BY_COLUMN[column]
    partition = subject.partition(name)
    with project.lock(partition):  # lets a run under way finish first
        _require_stored(project, subject, name)
        project.warehouse.forget(partition)
        history.erase(project, subject, name)
    show(f"Forgot {partition}.")
    if name in subject.folders(home):
        tell(f"{subject.name}/{name} still has files, which the next refresh will load again.")


def forget_files(
    home: Home, column: str, name: str, given: Sequence[str], version: str | None
) -> None:
    project, subject = open_project(home), BY_COLUMN[column]
    _require_stored(project, subject, name)
    # A rehearsal, so that a mistake is refused here and does not show as a failed run.
    ledgers, in_folder = _ledgers(project, subject, name), project.files(subject, name)
    loaded = sorted({d.source_file for ledger in ledgers for d in ledger.live()})
    names = dict.fromkeys(
        n for text in given for n in _meant(text, subject.folder(home, name), loaded)
    )
    wanted = [file if version is None else f"{file}@{version}" for file in names]
    taken = []
    for file, request in zip(names, wanted, strict=True):
        if not (found := [d for ledger in ledgers for d in ledger.forget(request, in_folder)]):
            raise UserError(f"{file} has no version {version}. {_versions_left(ledgers, file)}")
        taken += found

    take_back(home, subject, name, wanted)
    for file in names:
        show(f"Forgot {file}. {_versions_left(ledgers, file)}".strip())
    present = {(file.name, file.digest) for file in in_folder}
    for delivery in (d for d in taken if d.in_folder and (d.source_file, d.digest) in present):
        tell(f"{delivery.source_file} is still in the folder, and is passed over until it changes.")
    digests = {delivery.digest for delivery in taken}
    for copy in (d for ledger in ledgers for d in ledger.live() if d.digest in digests):
        tell(f"Version {copy.version} of {copy.source_file} has the same rows, which stay.")
    if not in_folder and not any(ledger.live() for ledger in _ledgers(project, subject, name)):
        if _has_record(project, subject, name):
            tell(f"Issued forecasts stay. `pricing forget --{column} {name}` removes them too.")
        else:
            forget_partition(home, column, name)


def _has_record(project: Project, subject: Subject, name: str) -> bool:
    """Whether any rows are left that no file could bring back."""
    kept = [table for step in subject.steps for table in step.kept]
    with project.warehouse.reading() as connection:
        reader = Reader(connection, subject.partition(name), kept)
        return any(reader.rows(f"FROM {table.name} LIMIT 1") for table in kept)


def _require_stored(project: Project, subject: Subject, name: str) -> None:
    if subject.partition(name) not in project.stored:
        raise UserError(f"The warehouse has no {subject.partition_column} named {name!r}.")


def _ledgers(project: Project, subject: Subject, name: str) -> list[Deliveries]:
    tables = list(filter(is_ledger, subject.tables))
    with project.warehouse.reading() as connection:
        reader = Reader(connection, subject.partition(name), tables)
        return [Deliveries.read(reader, table) for table in tables]


def _meant(text: str, folder: Path, loaded: Sequence[str]) -> list[str]:
    """The loaded files that a name, a subfolder's name or a path stands for."""
    name, path = text.rstrip("/"), Path(text).resolve()
    if text not in loaded and path.is_relative_to(folder.resolve()):
        name = path.relative_to(folder.resolve()).as_posix()
    if found := [file for file in loaded if file == name or file.startswith(f"{name}/")]:
        return found
    closest = sorted(loaded, key=lambda file: Path(name).name.lower() not in file.lower())
    more = len(loaded) - _NAMES_LISTED
    raise UserError(
        f"Nothing is stored from a file named {text!r}: it was never loaded, or is forgotten "
        f"already. The loaded files are: {', '.join(closest[:_NAMES_LISTED]) or 'none'}"
        + (f" and {more:,} more." if more > 0 else ".")
    )


def _versions_left(ledgers: Sequence[Deliveries], file: str) -> str:
    left = sorted(d.version for ledger in ledgers for d in ledger.live() if d.source_file == file)
    if not left:
        return ""
    listed = ", ".join(map(str, left)) if len(left) <= _NAMES_LISTED else f"{left[0]} to {left[-1]}"
    return f"Versions stored under that name: {listed}. --version takes one back, or all."
