"""From a file to the tables in it. The ending of a name says how it is packed."""

import gzip
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import IO, cast

from pricing_assets.errors import UserError
from pricing_assets.inputs import limits
from pricing_assets.inputs.cells import Part
from pricing_assets.inputs.delimited import delimited_part
from pricing_assets.inputs.files import TEXT_ENDINGS
from pricing_assets.inputs.headers import HeaderSearch
from pricing_assets.inputs.layout import simplified
from pricing_assets.inputs.typed_formats import parquet_part, vet_zipped_workbook, workbook_parts

_MAX_PACKINGS = 3
_CHUNK_BYTES = 1 << 22


@contextmanager
def open_table(path: Path, search: HeaderSearch) -> Iterator[Part]:
    """The one table of the file that has a layout's needed columns, or else the nearest."""
    limits.refuse_above(path.stat().st_size, limits.MAX_BYTES, "bytes")
    with _refusing_damage(), path.open("rb") as file:
        yield _choose(list(_parts(file, path.name, search)), search)


def _choose(parts: list[Part], search: HeaderSearch) -> Part:
    if not parts:
        raise UserError("it holds no .csv, .parquet or .xlsx table.")
    fitting = [part for part in parts if not part.header.missing]
    # A hotels file needs one column, and a sheet of notes may well mention that one.
    fitting = [part for part in fitting if len(part.header.places) > 1] or fitting
    usual = (name for layout in search.layouts for name in layout.usual_sheets)
    for sheet in map(simplified, (search.options.sheet or "", *usual)):
        fitting = [part for part in fitting if simplified(part.name) == sheet] or fitting
    if not fitting:
        return max(parts, key=lambda part: part.header.fit)
    kinds = sorted(search.layouts, key=lambda layout: not search.is_named_for(layout))
    best = min(fitting, key=lambda part: kinds.index(part.header.layout))
    rivals = [part for part in fitting if part.header.layout is best.header.layout]
    if len(rivals) > 1:
        names = " and ".join(repr(part.name) for part in rivals)
        raise UserError(f'{names} could each be its table. Set sheet = "{rivals[0].name}" or so.')
    others = [f"{part.name!r} ({part.header.layout.kind})" for part in fitting if part is not best]
    warning = f"Only {best.name!r} was read. Save {' and '.join(others)} apart to load them too."
    return replace(best, warnings=[warning]) if others else best


def _parts(file: IO[bytes], name: str, search: HeaderSearch, packings: int = 0) -> Iterator[Part]:
    limits.refuse_above(packings, _MAX_PACKINGS, "layers of packing")
    ending = PurePosixPath(name).suffix.lower()
    if packings and ending in (".zip", ".parquet", ".xlsx", ".xlsm", ".xls"):
        file = _in_memory(file)
    match ending:
        case ".gz":
            unpacked = cast(IO[bytes], gzip.GzipFile(fileobj=file))
            yield from _parts(unpacked, name[:-3], search, packings + 1)
        case ".zip":
            archive = zipfile.ZipFile(file)
            for member in _tables_in(archive):
                yield from _parts(archive.open(member), member.filename, search, packings + 1)
        case ".xlsx" | ".xlsm":
            vet_zipped_workbook(file)
            yield from workbook_parts(file, search)
        case ".xls":  # its format has no room for a huge sheet
            yield from workbook_parts(file, search)
        case ".parquet":
            yield parquet_part(file, name, search)
        case _:
            yield delimited_part(file, name, search)


def _tables_in(archive: zipfile.ZipFile) -> Iterator[zipfile.ZipInfo]:
    for member in archive.infolist():
        name = PurePosixPath(member.filename).name.lower()
        if name.endswith(TEXT_ENDINGS) and not name.startswith((".", "~$")):
            if member.flag_bits & 1:
                raise UserError("it is protected by a password.")
            yield member


def _in_memory(file: IO[bytes]) -> BytesIO:
    """For formats that are read by seeking, which is very slow in a packed stream."""
    while file.read(_CHUNK_BYTES):
        limits.refuse_above(file.tell(), limits.MAX_BYTES, "unpacked bytes")
    file.seek(0)
    return BytesIO(file.read())


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile) as error:
        raise UserError(
            f"it is incomplete or damaged, or not what its ending says ({error}). "
            "Download or copy it again, or correct the ending."
        ) from error
    except NotImplementedError as error:
        raise UserError(f"it cannot be unpacked ({error}). Unpack it first.") from error
