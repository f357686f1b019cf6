"""Reading workbooks and Parquet, whose cells keep their types."""

import json
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from pricing_assets.errors import UserError
from pricing_assets.inputs import limits
from pricing_assets.inputs.cells import Cells, DictionaryColumn, Part
from pricing_assets.inputs.headers import HEADER_ROWS, Header, HeaderSearch


def workbook_parts(file: IO[bytes], search: HeaderSearch) -> Iterator[Part]:
    file.seek(0)
    with _refusing_damage():
        workbook = CalamineWorkbook.from_filelike(file)
        for about in workbook.sheets_metadata:
            if about.visible == SheetVisibleEnum.Visible or about.name == search.options.sheet:
                sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
                head = sheet.to_python(skip_empty_area=False, nrows=HEADER_ROWS)
                header = search.among([*map(str, row)] for row in head)
                yield Part(about.name, header, partial(_read_sheet, sheet, header))


def vet_zipped_workbook(file: IO[bytes]) -> None:
    if not zipfile.is_zipfile(file):
        raise UserError("it is incomplete, protected by a password or no workbook. Save it again.")
    archive = zipfile.ZipFile(file)
    size = sum(member.file_size for member in archive.infolist())
    limits.refuse_above(size, limits.MAX_WORKBOOK_BYTES, "unpacked bytes")
    for member in archive.infolist():
        with archive.open(member) as xml:
            # A sheet is loaded as a full rectangle, so one stray far cell could exhaust the memory.
            if extent := re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', xml.read(4096)):
                width = sum((letter - 64) * 26**at for at, letter in enumerate(extent[1][::-1]))
                unit = f"cells in a sheet (up to {extent[1].decode()}{extent[2].decode()})"
                limits.refuse_above(width * int(extent[2]), limits.MAX_SHEET_CELLS, unit)
            while xml.read(1 << 22):  # fails the checksum if the stated size is false
                pass


def _read_sheet(sheet: CalamineSheet, header: Header) -> Cells:
    rows = {
        number: row
        for number, row in enumerate(sheet.to_python(skip_empty_area=False), 1)
        if number > header.index + 1 and any(str(cell).strip() for cell in row)
    }
    columns = {
        at: DictionaryColumn.of([row[at] for row in rows.values()]) for at in header.positions
    }
    return Cells(columns, np.array(list(rows), np.int32))


def parquet_part(file: IO[bytes], name: str, search: HeaderSearch) -> Part:
    from pyarrow.parquet import ParquetFile  # slow to import, and seldom needed

    with _refusing_damage():
        about = ParquetFile(file)
        names = about.schema_arrow.names
        header = search.among([names])

    def read() -> Cells:
        layout, n_rows = header.layout, about.metadata.num_rows
        limits.refuse_above(n_rows, layout.max_rows, "rows")
        groups = [*map(about.metadata.row_group, range(about.num_row_groups))]
        stated_size = sum(group.total_byte_size for group in groups)
        limits.refuse_above(stated_size, layout.max_bytes, "unpacked bytes")
        columns, size = {}, 0
        with _refusing_damage():
            # As dictionaries, so that a long text in every row is measured before it is repeated.
            # Arrow cannot read delta-encoded text that way, so that comes a few rows at a time.
            deltas = {
                chunk.path_in_schema
                for group in groups
                for chunk in map(group.column, range(group.num_columns))
                if any(re.fullmatch("DELTA.*ARRAY", encoding) for encoding in chunk.encodings)
            }
            paths = {leaf.path for leaf in about.schema}
            table = ParquetFile(file, read_dictionary=list(paths - deltas))
            for at in header.positions:
                blocks = []
                for batch in table.iter_batches(
                    1 << 10 if deltas else 1 << 16, columns=[names[at]]
                ):
                    size += _text_bytes(batch[0])
                    limits.refuse_above(size, layout.max_bytes, "unpacked bytes")
                    blocks.append(_coded(batch[0]))
                columns[at] = DictionaryColumn.joined(blocks)
        # Numbered as if a header stood in row 1, like the same table in any other format.
        return Cells(columns, np.arange(2, n_rows + 2, dtype=np.int32))

    return Part(name, header, read)


def _text_bytes(cells: pa.Array) -> int:
    """What a column's texts will take once each row has its own copy."""
    if pa.types.is_nested(cells.type):
        inner = cells.flatten() if pa.types.is_struct(cells.type) else [cells.values]
        return sum(map(_text_bytes, inner))
    if not pa.types.is_dictionary(cells.type) or pa.types.is_primitive(cells.dictionary.type):
        return 0 if pa.types.is_primitive(cells.type) else int(cells.nbytes)
    return int(pc.sum(pc.binary_length(cells.dictionary).take(cells.indices)).as_py() or 0)


def _coded(cells: pa.Array) -> DictionaryColumn:
    if pa.types.is_nested(cells.type):  # such as amenities, which text files hold as JSON
        as_json = partial(json.dumps, ensure_ascii=False, default=str)
        cells = pa.array([as_json(cell) if cell is not None else "" for cell in cells.to_pylist()])
    elif pa.types.is_null(cells.type):
        cells = cells.cast(pa.string())
    elif pa.types.is_dictionary(cells.type):  # the row group's, of which a batch may use little
        used = DictionaryColumn.of_array(cells.indices)
        return DictionaryColumn(cells.dictionary.take(used.distinct), used.codes)
    return DictionaryColumn.of_array(cells)


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except (CalamineError, pa.ArrowException, OSError) as error:
        raise UserError(f"it is incomplete or damaged ({error}). Save it again.") from error
