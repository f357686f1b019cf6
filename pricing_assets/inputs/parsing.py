"""From columns of cells to typed columns. What one cell leaves open, the whole file settles."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pricing_assets.errors import UserError
from pricing_assets.inputs import dates, numbers, words
from pricing_assets.inputs.cells import Cell, Codes, DictionaryColumn
from pricing_assets.inputs.layout import Field
from pricing_assets.inputs.options import DecimalMark, Options

Mask = NDArray[np.bool_]

ARROW_TYPES = {
    "VARCHAR": pa.large_string(),
    "BOOLEAN": pa.bool_(),
    "DATE": pa.date32(),
    "DOUBLE": pa.float64(),
    "BIGINT": pa.int64(),
}
_NUMERIC = ("number", "count", "price", "money", "percent")
_BY_CELL = {"boolean": words.boolean, "id": words.identifier, "text": words.label}


@dataclass(frozen=True)
class TypedColumn:
    """A column's distinct cells, the value of each (None if it has none), and each row's code."""

    field: Field
    cells: list[Cell]
    values: Sequence[Any]
    codes: Codes

    @cached_property
    def counts(self) -> list[int]:
        """The rows of each distinct cell."""
        counts = np.zeros(len(self.cells), np.int64)
        np.add.at(counts, self.codes, 1)  # unlike bincount, it makes no wide copy of the codes
        return list(counts.tolist())

    @cached_property
    def _typed(self) -> pa.Array:
        return pa.array(self.values, ARROW_TYPES[self.field.column.type])

    def array(self, rows: NDArray[np.intp] | slice = slice(None)) -> pa.Array:
        return self._typed.take(self.codes[rows])

    def encoded(self, rows: NDArray[np.intp]) -> pa.Array:
        """As a dictionary array, in which a long id takes four bytes a row."""
        return self._typed.dictionary_encode().take(self.codes[rows])

    def ranks(self) -> Codes:
        """A number for each distinct cell that orders the values, and is equal where they are."""
        order = {value: at for at, value in enumerate(sorted({*self.values} - {None}), 1)}
        return np.array([order.get(value, 0) for value in self.values], np.int32)

    def rows_where(self, by_cell: Sequence[bool]) -> Mask:
        return np.array(by_cell, bool)[self.codes]

    def is_null(self) -> Mask:
        return self.rows_where([value is None for value in self.values])

    def is_unreadable(self) -> Mask:
        pairs = zip(self.cells, self.values, strict=True)
        return self.rows_where([v is None and not words.is_no_value(cell) for cell, v in pairs])

    def is_rounded_id(self) -> Mask:
        rounded = words.rounded_ids([*filter(None, self.values)])
        return self.rows_where([value in rounded for value in self.values])

    def without(self, where: Mask, instead: Any = None) -> Self:
        """The column with these rows' cells made unreadable, or given another value."""
        n = len(self.cells)
        codes = self.codes + where * np.min_scalar_type(2 * n).type(n)
        values = [*self.values, *[instead] * n]
        return replace(self, cells=self.cells * 2, values=values, codes=codes)

    def describe(self, rows: NDArray[np.intp]) -> pa.Array:
        """Column and value for each of these rows, as in `price is 'ask me'`."""
        codes, places = np.unique(self.codes[rows], return_inverse=True)
        quote = (lambda _: "not shown") if self.field.is_private else repr
        shown = [quote(text[:60]) if (text := str(self.cells[code])) else "empty" for code in codes]
        name = self.field.label
        return pa.DictionaryArray.from_arrays(places, [f"{name} is {text}" for text in shown])


def untyped(field: Field, coded: DictionaryColumn) -> TypedColumn:
    return TypedColumn(field, [*map(words.tidy, coded.cells())], [], coded.codes)


def parse(
    columns: Mapping[str, TypedColumn],
    row_numbers: NDArray[np.int32],
    options: Options,
    file_name: str,
) -> tuple[dict[str, TypedColumn], DecimalMark | None]:
    """Give each column its values. Also returns the decimal mark that the file shows."""
    numeric = {n: column for n, column in columns.items() if column.field.kind in _NUMERIC}
    dated = {n: column for n, column in columns.items() if column.field.kind == "date"}
    values, mark = _parse_numbers(numeric, row_numbers, options.decimal_mark)
    values |= _parse_dates(dated, row_numbers, options, file_name, _nights(columns, values))
    for name, column in columns.items():
        if read := _BY_CELL.get(column.field.kind):
            values[name] = [None if (v := read(cell)) == "" else v for cell in column.cells]
    return {name: replace(column, values=values[name]) for name, column in columns.items()}, mark


def _parse_numbers(
    columns: Mapping[str, TypedColumn], row_numbers: NDArray[np.int32], stated: DecimalMark | None
) -> tuple[dict[str, Sequence[Any]], DecimalMark | None]:
    readings = {name: [*map(numbers.readings, column.cells)] for name, column in columns.items()}
    votes = {name: numbers.mark_votes(readings[name], columns[name].counts) for name in columns}
    values: dict[str, Sequence[Any]] = {}
    # Whole numbers first: their thousands show the mark to the other columns.
    for name in sorted(columns, key=lambda name: columns[name].field.kind != "count"):
        column, mark = columns[name], None
        unsure = [*map(numbers.is_ambiguous, readings[name])]
        if any(unsure):
            others = sum((votes[other] for other in votes if other != name), Counter[DecimalMark]())
            mark = numbers.settle_mark(
                readings[name], column.counts, column.field, stated, numbers.leading_mark(others)
            )
            if not mark:
                point, comma = readings[name][unsure.index(True)]
                raise UserError(
                    f"{_place(column, unsure, row_numbers)} could be {point:g} or {comma:g}. "
                    'Set decimal_mark = "." or ",".'
                )
            votes[name] = Counter({mark: votes[name][mark] or 1})
        values[name] = _numbers(column, readings[name], mark)
    return values, stated or numbers.leading_mark(sum(votes.values(), Counter[DecimalMark]()))


def _numbers(
    column: TypedColumn, readings: list[numbers.Readings], mark: DecimalMark | None
) -> Sequence[float | None]:
    field = column.field
    if field.kind == "price" and mark:  # among 8,100s, an 8,00 is a slip and not eight
        values = [both[numbers.MARKS.index(mark)] for both in readings]
    else:
        values = [numbers.choose(both, mark) for both in readings]
    values = [value if numbers.fits(value, field) else None for value in values]
    if field.kind == "count":
        # The accounting format writes every zero as a dash.
        dash = None if 0 in values else 0
        pairs = zip(column.cells, values, strict=True)
        return [(dash if cell == "-" else None) if v is None else int(v) for cell, v in pairs]
    is_share = field.kind == "percent" and max(filter(None, values), default=0) <= 1
    if is_share and not any("%" in str(cell) for cell in column.cells):
        return [value and round(100 * value, 8) for value in values]  # 0.95 stands for 95%
    return values


def _nights(
    columns: Mapping[str, TypedColumn], values: Mapping[str, Sequence[Any]]
) -> list[int | None]:
    """Each row's length of stay, in a file that states it."""
    if not {"check_in", "check_out", "nights"} <= columns.keys():
        return []
    return [values["nights"][code] for code in columns["nights"].codes]


def _parse_dates(
    columns: Mapping[str, TypedColumn],
    row_numbers: NDArray[np.int32],
    options: Options,
    file_name: str,
    nights: Sequence[int | None],
) -> dict[str, Sequence[Any]]:
    readings = {name: [*map(dates.readings, column.cells)] for name, column in columns.items()}
    order = options.date_order or dates.settle_order([*chain(*readings.values())], file_name)
    if not order and nights:
        ends = ([readings[n][code] for code in columns[n].codes] for n in ("check_in", "check_out"))
        order = dates.order_of_stays(zip(*ends, nights, strict=True))
    if order:
        at = dates.ORDERS.index(order)
        return {name: [every[at] for every in days] for name, days in readings.items()}
    # Show a date that has several readings, or else one that does not fit every order.
    name, unsure = next(
        (name, unsure)
        for left_out in ({None}, set())
        for name, days in readings.items()
        if any(unsure := [len({*every} - left_out) > 1 for every in days])
    )
    raise UserError(
        f"{_place(columns[name], unsure, row_numbers)} is ambiguous: the file does not show which "
        'part is the day. Set date_order = "day-first", "month-first" or "year-first".'
    )


def _place(column: TypedColumn, by_cell: Sequence[bool], row_numbers: NDArray[np.int32]) -> str:
    """Where the first of the marked cells stands."""
    row = column.rows_where(by_cell).argmax()
    cell = column.cells[column.codes[row]]
    return f"in row {row_numbers[row]}, {column.field.column.name} {cell!r}"
