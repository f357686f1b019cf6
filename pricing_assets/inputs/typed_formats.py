"""Reading workbooks and Parquet, whose typed cells are written out as text for the one parser."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from functools import partial
from io import BytesIO

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from pricing_assets.errors import UserError
from pricing_assets.inputs import limits
from pricing_assets.inputs.cells import Cells, Coded, Part
from pricing_assets.inputs.layout import HEADER_ROWS, Header, Layout, find_header
from pricing_assets.inputs.options import Options

_EXACT_IN_A_SPREADSHEET = 1e15


def cell_text(value: object) -> str:
    """Text that can only be read back as this value."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, float | Decimal):
        if isinstance(value, float) and abs(value) >= _EXACT_IN_A_SPREADSHEET:
            return f"{value:.14e}"  # as an id, this says that digits were lost
        if value % 1 == 0:
            return str(int(value))
        text = str(value)
        return text + "0" if text[-4:-3] == "." else text  # 1.234 could pass for a thousand
    if isinstance(value, list):
        return json.dumps(value, ensure_ascii=False, default=str)
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def refuse_huge_sheet(xml_start: bytes) -> None:
    """A sheet is loaded as a full rectangle, so one stray far cell could exhaust the memory."""
    if extent := re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', xml_start):
        width = sum((letter - 64) * 26**at for at, letter in enumerate(reversed(extent[1])))
        unit = f"cells in a sheet (up to {extent[1].decode()}{extent[2].decode()})"
        limits.refuse_above(width * int(extent[2]), limits.MAX_SHEET_CELLS, unit)


def workbook_parts(data: bytes, layouts: Sequence[Layout], options: Options) -> Iterator[Part]:
    with _refusing_damage():
        workbook = CalamineWorkbook.from_filelike(BytesIO(data))
        for about in workbook.sheets_metadata:
            if about.visible == SheetVisibleEnum.Visible or about.name == options.sheet:
                sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
                head = sheet.to_python(skip_empty_area=False, nrows=HEADER_ROWS)
                header = find_header(([*map(cell_text, row)] for row in head), layouts, options)
                yield Part(about.name, header, partial(_read_sheet, sheet, header))


def _read_sheet(sheet: CalamineSheet, header: Header) -> Cells:
    positions = header.checked_positions()
    rows = {
        number: row
        for number, row in enumerate(sheet.to_python(skip_empty_area=False), 1)
        if number > header.index + 1 and any(str(cell).strip() for cell in row)
    }
    columns = {
        name: Coded.of_texts([cell_text(row[at]) for row in rows.values()])
        for name, at in positions.items()
    }
    return Cells(columns, np.array(list(rows), np.int32))


def parquet_part(data: bytes, name: str, layouts: Sequence[Layout], options: Options) -> Part:
    from pyarrow.parquet import ParquetFile  # slow to import, and seldom needed

    with _refusing_damage():
        file = ParquetFile(pa.BufferReader(data))
        header = find_header([file.schema_arrow.names], layouts, options)

    def read() -> Cells:
        about = file.metadata
        limits.refuse_above(about.num_rows, header.layout.max_rows, "rows")
        size = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
        limits.refuse_above(size, limits.MAX_BYTES, "unpacked bytes")
        with _refusing_damage():
            columns = {
                name: _coded(file.read([header.cells[at]])[0])
                for name, at in header.checked_positions().items()
            }
        # Numbered as if a header stood in row 1, like the same table in any other format.
        return Cells(columns, np.arange(2, about.num_rows + 2, dtype=np.int32))

    return Part(name, header, read)


def _coded(column: pa.ChunkedArray) -> Coded:
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if pa.types.is_nested(column.type) or pa.types.is_null(column.type):
        return Coded.of_texts([*map(cell_text, column.to_pylist())])
    return Coded.of(column, cell_text)


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except (CalamineError, pa.ArrowInvalid, OSError) as error:
        raise UserError(f"it is incomplete or damaged ({error}). Save it again.") from error
