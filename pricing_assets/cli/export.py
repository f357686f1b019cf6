"""`pricing sql --out`: a query's result as a file of the kind that its ending names."""

import csv
import datetime as dt
import json
import math
import re
from collections.abc import Callable, Collection, Iterator
from decimal import Decimal
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from duckdb import DuckDBPyRelation

from pricing_assets.cli.options import check_out
from pricing_assets.cli.terminal import spreadsheet_safe
from pricing_assets.errors import UserError
from pricing_assets.warehouse.connection import Connection
from pricing_assets.warehouse.schema import identifier

_ROWS_AT_A_TIME = 10_000
_SHEET_ROWS, _CELL_CHARACTERS = 1_048_575, 32_767  # Excel's limits, the header aside
_SHEET_DIGITS, _SHEET_FIRST_YEAR = 15, 1900
_SHEET_TYPES = (
    *("tinyint", "smallint", "integer", "bigint", "hugeint"),
    *("utinyint", "usmallint", "uinteger", "ubigint", "uhugeint"),
    *("float", "double", "decimal", "boolean", "date"),
)


class QueryResult(NamedTuple):
    connection: Connection
    relation: DuckDBPyRelation

    def batches(self, cells: str) -> Iterator[list[tuple[Any, ...]]]:
        """Streams these expressions, in which `#1` is the first column."""
        cursor = self.connection.execute(self.relation.project(cells).sql_query())
        while rows := cursor.fetchmany(_ROWS_AT_A_TIME):
            yield rows

    def rows(self, kept_types: Collection[str] = ()) -> Iterator[tuple[Any, ...]]:
        """Other types become text, with dates, lists and booleans as in DuckDB's own output."""
        cells = ", ".join(
            f"#{number}" if kind.id in kept_types else f"#{number}::VARCHAR"
            for number, kind in enumerate(self.relation.types, 1)
        )
        return chain.from_iterable(self.batches(cells))


def export(result: QueryResult, file: Path) -> None:
    """The file appears whole or not at all."""
    partial = file.with_name(f".{file.name}.partial")
    try:
        writer_for(file)(result, partial)
        partial.replace(file)
    finally:
        partial.unlink(missing_ok=True)


def writer_for(file: Path) -> Callable[[QueryResult, Path], None]:
    writers = {".csv": _csv, ".parquet": _parquet, ".xlsx": _workbook, ".geojson": _geojson}
    check_out(file, writers)
    return writers[file.suffix.lower()]


def _csv(result: QueryResult, file: Path) -> None:
    with file.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream, lineterminator="\n")
        writer.writerow(map(spreadsheet_safe, result.relation.columns))
        writer.writerows(map(spreadsheet_safe, row) for row in result.rows())


def _parquet(result: QueryResult, file: Path) -> None:
    """Parquet has no 128-bit integer, the type of a sum, and DuckDB would write it as a double."""
    cells = []
    for number, (name, kind) in enumerate(
        zip(result.relation.columns, result.relation.types, strict=True), 1
    ):
        exact, is_huge = re.subn(r"\bU?HUGEINT\b", "DECIMAL(38, 0)", str(kind))
        cells.append(f"#{number}{f'::{exact}' if is_huge else ''} AS {identifier(name)}")
    result.relation.project(", ".join(cells)).write_parquet(str(file.absolute()))


def _workbook(result: QueryResult, file: Path) -> None:
    import xlsxwriter

    if result.relation.limit(1, offset=_SHEET_ROWS).project("1").fetchall():
        raise UserError(f"A sheet holds {_SHEET_ROWS:,} rows. Write .csv or .parquet instead.")
    options = {"constant_memory": True, "default_date_format": "yyyy-mm-dd"}
    with xlsxwriter.Workbook(file, options) as workbook:
        sheet, bold = workbook.add_worksheet(), workbook.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        for column, name in enumerate(result.relation.columns):
            sheet.set_column(column, column, max(12, len(name) + 2))
            sheet.write_string(0, column, name, bold)
        for number, row in enumerate(result.rows(_SHEET_TYPES), 1):
            for column, value in enumerate(row):
                if _is_altered_by_a_sheet(value):
                    value = str(value)
                if not isinstance(value, str):
                    sheet.write(number, column, value)
                elif len(value) <= _CELL_CHARACTERS:
                    sheet.write_string(number, column, value)  # never a formula or a link
                else:
                    raise UserError(
                        f"Row {number}: {result.relation.columns[column]} is longer than the "
                        f"{_CELL_CHARACTERS:,} characters of a cell. Write .csv instead."
                    )


def _is_altered_by_a_sheet(value: object) -> bool:
    if isinstance(value, int | Decimal):
        return abs(value) >= 10**_SHEET_DIGITS or Decimal(f"{value:.{_SHEET_DIGITS}g}") != value
    if isinstance(value, dt.date):
        return value.year < _SHEET_FIRST_YEAR
    return isinstance(value, float) and not math.isfinite(value)


def _geojson(result: QueryResult, file: Path) -> None:
    from pricing_assets.cli.geometry import geometries, require_location

    columns = result.relation.columns
    names = [name.lower() for name in columns]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise UserError(f"GeoJSON needs unique column names. Rename one {repeated[0]} with AS.")
    require_location(columns)
    fields = [f"{identifier(name)} := #{number}" for number, name in enumerate(columns, 1)]
    batches = result.batches(f"to_json(struct_pack({', '.join(fields)}))")
    with file.open("w", encoding="utf-8") as stream:
        stream.write('{"type": "FeatureCollection", "features": [')
        separator = "\n"
        for rows in batches:
            # JSON has no NaN or infinity.
            batch = [json.loads(text, parse_constant=lambda _: None) for (text,) in rows]
            for properties, geometry in zip(batch, geometries(batch), strict=True):
                properties.pop("geometry", None)
                feature = {"type": "Feature", "geometry": geometry, "properties": properties}
                stream.write(separator + json.dumps(feature, ensure_ascii=False))
                separator = ",\n"
        stream.write("\n]}\n")
