"""Finding the files in a partition's folder, and telling when they change."""

import hashlib
import json
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile

from pricing_assets.errors import UserError

WORKBOOK_ENDINGS = (".xlsx", ".xlsm", ".xls")
TABLE_ENDINGS = (".csv", ".tsv", ".gz", ".zip", ".parquet", *WORKBOOK_ENDINGS)
TEXT_ENDINGS = (*TABLE_ENDINGS, ".txt")
"""For files whose name already says that they are input; otherwise .txt is taken for notes."""
SHAPE_ENDINGS = (".geojson",)
CALENDAR_ENDINGS = (".ics",)

# Hidden files, editors' locks and backups, unfinished downloads, and what desktops leave behind.
_PASSED_OVER_STARTS = (".", "~$", "#")
_PASSED_OVER_ENDS = ("~", ".tmp", ".part", ".partial", ".crdownload", ".download", ".swp", ".lock")
_PASSED_OVER_NAMES = ("thumbs.db", "desktop.ini", "__macosx")
# Deep enough for Inside Airbnb's own layout, such as 2025-06-19/data/listings.csv.gz.
_DEEPEST_SUBFOLDER = 3


@dataclass(frozen=True)
class InputFile:
    path: Path
    name: str
    """Its path within the partition's folder, such as `2025-06-19/calendar.csv.gz`."""
    digest: str
    """Changes when, and only when, the content does."""
    arrived: float = 0.0
    """When this content was first saved under this name, in seconds since the epoch."""


def visible_entries(folder: Path) -> list[Path]:
    """What users put in a folder, in name order."""
    if not folder.is_dir():
        return []
    return sorted(
        path
        for path in folder.iterdir()
        if not (name := path.name.lower()).startswith(_PASSED_OVER_STARTS)
        and not name.endswith(_PASSED_OVER_ENDS)
        and name not in _PASSED_OVER_NAMES
    )


def _visible_files(folder: Path, depth: int = _DEEPEST_SUBFOLDER) -> Iterator[Path]:
    for path in visible_entries(folder):
        if path.is_file():
            yield path
        elif depth and os.access(path, os.R_OK | os.X_OK):
            yield from _visible_files(path, depth - 1)


def stamps(folder: Path) -> dict[str, list[int]]:
    """Each file's size, modification time and change time: cheap, and moved by any write."""
    found = {path.relative_to(folder).as_posix(): path.stat() for path in _visible_files(folder)}
    return {name: [s.st_size, s.st_mtime_ns, s.st_ctime_ns] for name, s in found.items()}


def input_files(folder: Path, cache: Path) -> list[InputFile]:
    """The files of a folder and its subfolders. Only those whose stamp moved are hashed again."""
    try:
        known = json.loads(cache.read_bytes())
    except (FileNotFoundError, ValueError):  # a power cut can leave the cache empty
        known = {}
    entries = {}
    for name, stamp in stamps(folder).items():
        if re.search("[\ud800-\udfff]", name):
            raise UserError(f"The file name {name!a} is not UTF-8. Rename the file.")
        entry = known.get(name, {})
        if entry.get("stamp") != stamp:
            digest, arrived = _digest(folder / name), stamp[1] / 1e9
            if entry.get("digest") == digest:
                arrived = min(arrived, entry["arrived"])
            entry = {"stamp": stamp, "digest": digest, "arrived": arrived}
        entries[name] = entry
    if entries != known:
        replace_text(cache, json.dumps(entries))
    return [
        InputFile(folder / name, name, e["digest"], e["arrived"]) for name, e in entries.items()
    ]


def tables_among(
    files: Sequence[InputFile], endings: tuple[str, ...]
) -> tuple[list[InputFile], str]:
    """The files to read, and a note that names the others."""
    tables = [file for file in files if file.name.lower().endswith(endings)]
    others = ", ".join(file.name for file in files if not file.name.lower().endswith(endings))
    return tables, others and f"Passed over, as they are not {' '.join(endings)}: {others}."


def replace_text(path: Path, text: str) -> None:
    """Write a file that other processes may be reading: they see the old text or the new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with NamedTemporaryFile("w", encoding="utf-8", dir=path.parent, delete=False) as file:
        file.write(text)
    Path(file.name).replace(path)


def _digest(path: Path) -> str:
    if not os.access(path, os.R_OK):
        raise UserError(f"{path.name} cannot be read: check its permissions.")
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
