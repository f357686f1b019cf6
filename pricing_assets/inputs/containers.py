"""From a file to the tables in it. The format is told from the content, not from the name."""

import gzip
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import IO

from pricing_assets.errors import UserError
from pricing_assets.inputs import limits
from pricing_assets.inputs.cells import Part
from pricing_assets.inputs.delimited import delimited_part
from pricing_assets.inputs.formats import TEXT_ENDINGS
from pricing_assets.inputs.layout import Layout, simplified
from pricing_assets.inputs.options import Options
from pricing_assets.inputs.typed_formats import parquet_part, refuse_huge_sheet, workbook_parts

Opener = Callable[[], IO[bytes] | gzip.GzipFile]

_GZIP, _ZIP, _PARQUET = b"\x1f\x8b", b"PK\x03\x04", b"PAR1"
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_MAX_PACKINGS = 3
_CHUNK_BYTES = 1 << 22


def find_table(path: Path, layouts: Sequence[Layout], options: Options) -> Part:
    """The one table of the file that has a layout's needed columns, or else the nearest."""
    limits.refuse_above(path.stat().st_size, limits.MAX_BYTES, "bytes")
    with _refusing_damage():
        parts = list(_parts(lambda: path.open("rb"), path.name, layouts, options, packings=0))
    if not parts:
        raise UserError("it holds no .csv, .parquet or .xlsx table.")
    wanted = simplified(options.sheet or "")
    fitting = [part for part in parts if not part.header.missing]
    # A hotels file needs one column, and a sheet of notes may well mention that one.
    fitting = [part for part in fitting if part.header.n_known > 1] or fitting
    chosen = [part for part in fitting if simplified(part.name) == wanted] or fitting
    if len(chosen) > 1:
        names = " and ".join(repr(part.name) for part in chosen)
        raise UserError(f'{names} could each be its table. Set sheet = "{chosen[0].name}" or so.')
    return max(chosen or parts, key=lambda part: part.header.n_known)


def _parts(
    opener: Opener, name: str, layouts: Sequence[Layout], options: Options, packings: int
) -> Iterator[Part]:
    limits.refuse_above(packings, _MAX_PACKINGS, "layers of packing")
    with opener() as file:
        start = file.read(4)
        file.seek(0)
        if start.startswith(_GZIP):
            yield from _parts(partial(_gunzipped, file), name, layouts, options, packings + 1)
        elif start == _ZIP:
            if packings:  # a zip is read by seeking, which is very slow in a packed stream
                _measure(file, limits.MAX_BYTES)
            source = BytesIO(_whole(file)) if packings else file
            yield from _zip_parts(source, layouts, options, packings)
        elif start == _OLD_OFFICE:
            raise UserError("it is an .xls or password-protected workbook. Save it as .xlsx.")
        else:
            _measure(file, limits.MAX_BYTES, is_text=start != _PARQUET)
            read = parquet_part if start == _PARQUET else delimited_part
            yield read(_whole(file), name, layouts, options)


def _zip_parts(
    file: IO[bytes] | gzip.GzipFile, layouts: Sequence[Layout], options: Options, packings: int
) -> Iterator[Part]:
    with zipfile.ZipFile(file) as archive:
        members = archive.infolist()
        is_workbook = "xl/workbook.xml" in archive.namelist()
        limit = limits.MAX_WORKBOOK_BYTES if is_workbook else limits.MAX_BYTES
        limits.refuse_above(sum(member.file_size for member in members), limit, "unpacked bytes")
        if any(member.flag_bits & 1 for member in members):
            raise UserError("it is protected by a password.")
        for member in members:
            name = PurePosixPath(member.filename).name
            if is_workbook:
                with archive.open(member) as part:
                    refuse_huge_sheet(part.read(4096))
                    _measure(part, limit)  # fails the checksum if the stated size is false
            elif name.lower().endswith(TEXT_ENDINGS) and not name.startswith((".", "~$")):
                opener = partial(archive.open, member)
                yield from _parts(opener, member.filename, layouts, options, packings + 1)
    if is_workbook:
        yield from workbook_parts(_whole(file), layouts, options)


def _gunzipped(file: IO[bytes] | gzip.GzipFile) -> gzip.GzipFile:
    return gzip.GzipFile(fileobj=file)


def _whole(file: IO[bytes] | gzip.GzipFile) -> bytes:
    file.seek(0)
    return file.read()


def _measure(file: IO[bytes] | gzip.GzipFile, max_bytes: int, is_text: bool = False) -> None:
    """Read to the end and keep nothing, so that a huge or cut-off stream costs no memory."""
    n_bytes = n_lines = 0
    while chunk := file.read(_CHUNK_BYTES):
        n_bytes += len(chunk)
        n_lines += chunk.count(b"\n") if is_text else 0
        limits.refuse_above(n_bytes, max_bytes, "unpacked bytes")
        limits.refuse_above(n_lines, limits.MAX_LINES, "rows")


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile) as error:
        raise UserError(
            f"it is incomplete or damaged ({error}). Download or copy it again."
        ) from error
    except NotImplementedError as error:
        raise UserError(f"it cannot be unpacked ({error}). Unpack it first.") from error
