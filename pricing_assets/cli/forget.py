"""`pricing forget`: the only thing that removes data."""

from collections.abc import Sequence
from pathlib import Path

from pricing_assets.cli.run import show_progress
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
    project, subject = open_project(home), BY_COLUMN[column]
    partition = subject.partition(name)
    with project.lock(partition):  # lets a run under way finish first
        project.warehouse.catch_up()  # the same command may have stopped short of publishing
        _require_stored(project, subject, name)
        from pricing_assets.defs import launch  # slow to import, and a refusal needs none

        launch.erase(home, subject, name)  # first, so that the command can be repeated till the end
        project.warehouse.forget(partition)
        project.close_forgetting(partition)
    show(f"Forgot {partition}.")
    if name in subject.folders(home):
        tell(f"{subject.name}/{name} still has files, which the next refresh will load again.")


def forget_files(
    home: Home, column: str, name: str, given: Sequence[str], version: str | None
) -> None:
    project, subject = open_project(home), BY_COLUMN[column]
    partition, folder = subject.partition(name), subject.folder(home, name)
    with project.lock(partition):
        _require_stored(project, subject, name)
        if project.forgetting(partition):
            _carry_out(project, subject, name)
        if earlier := project.forgot(partition):
            files = sorted({each.rpartition("@")[0] for each in earlier.versions})
            ledgers = _ledgers(project, subject, name)
            for file in files:
                left = _versions_left(ledgers, file)
                show(f"Forgot {file}, which an earlier command had left unfinished. {left}".strip())
            project.close_forgetting(partition)
            # If this is that command again, going on would take back the next versions too.
            given = [text for text in given if not _named(text, folder, files)]
        if given:
            _take_back(project, subject, name, given, version)
            project.close_forgetting(partition)
        is_left = any(ledger.live() for ledger in _ledgers(project, subject, name))
        if not (project.files(subject, name) or is_left):
            forget_partition(home, column, name)


def _take_back(
    project: Project, subject: Subject, name: str, given: Sequence[str], version: str | None
) -> None:
    # A rehearsal, so that a mistake is refused here and does not show as a failed run.
    ledgers, in_folder = _ledgers(project, subject, name), project.files(subject, name)
    loaded = sorted({d.source_file for ledger in ledgers for d in ledger.live()})
    folder = subject.folder(project.home, name)
    names = dict.fromkeys(file for text in given for file in _meant(text, folder, loaded))
    taken = []
    for file in names:
        request = file if version is None else f"{file}@{version}"
        if not (found := [d for ledger in ledgers for d in ledger.forget(request, in_folder)]):
            raise UserError(f"{file} has no version {version}. {_versions_left(ledgers, file)}")
        taken += found

    versions = [f"{delivery.source_file}@{delivery.version}" for delivery in taken]
    project.start_forgetting(subject.partition(name), versions)
    _carry_out(project, subject, name)
    for file in names:
        show(f"Forgot {file}. {_versions_left(ledgers, file)}".strip())
    present = {(file.name, file.digest) for file in in_folder}
    for delivery in (d for d in taken if d.in_folder and (d.source_file, d.digest) in present):
        tell(f"{delivery.source_file} is still in the folder, and is passed over until it changes.")
    digests = {delivery.digest for delivery in taken}
    for copy in (d for ledger in ledgers for d in ledger.live() if d.digest in digests):
        tell(f"Version {copy.version} of {copy.source_file} has the same rows, which stay.")


def _carry_out(project: Project, subject: Subject, name: str) -> None:
    """A refusal withdraws the request, lest it fail every later run, unless it is committed."""
    from pricing_assets.defs import launch

    partition = subject.partition(name)
    request = project.forgetting(partition)
    show_progress()
    try:
        launch.refresh(project.home, subject, name, {})
    except launch.RefusedError:
        builds = open_project(project.home).builds(subject, name)
        if request and all(build.forgetting != request.id for build in builds.values()):
            project.close_forgetting(partition)
        raise


def _require_stored(project: Project, subject: Subject, name: str) -> None:
    if subject.partition(name) not in project.stored:
        raise UserError(f"The warehouse has no {subject.partition_column} named {name!r}.")


def _ledgers(project: Project, subject: Subject, name: str) -> list[Deliveries]:
    tables = list(filter(is_ledger, subject.tables))
    with project.warehouse.reading() as connection:
        reader = Reader(connection, subject.partition(name), tables)
        return [Deliveries.read(reader, table) for table in tables]


def _named(text: str, folder: Path, files: Sequence[str]) -> list[str]:
    """Those of the files that a name, a subfolder's name or a path stands for."""
    name, path = text.rstrip("/"), Path(text).resolve()
    if text not in files and path.is_relative_to(folder.resolve()):
        name = path.relative_to(folder.resolve()).as_posix()
    return [file for file in files if file == name or file.startswith(f"{name}/")]


def _meant(text: str, folder: Path, loaded: Sequence[str]) -> list[str]:
    if found := _named(text, folder, loaded):
        return found
    closest = sorted(loaded, key=lambda file: Path(text).name.lower() not in file.lower())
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
