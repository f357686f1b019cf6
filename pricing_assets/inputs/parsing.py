"""From columns of text to typed columns. What one cell leaves open, the whole file settles."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pricing_assets.errors import UserError
from pricing_assets.inputs import dates, numbers, words
from pricing_assets.inputs.cells import Cells, Coded
from pricing_assets.inputs.layout import Field, Layout
from pricing_assets.inputs.options import DecimalMark, Options

Mask = NDArray[np.bool_]

ARROW_TYPES = {
    "VARCHAR": pa.large_string(),
    "BOOLEAN": pa.bool_(),
    "DATE": pa.date32(),
    "DOUBLE": pa.float64(),
    "BIGINT": pa.int64(),
}
_NUMERIC = ("number", "count", "amount", "percent")


@dataclass(frozen=True)
class Parsed:
    """A column's distinct texts, the value of each (None if it has none), and each row's code."""

    field: Field
    texts: list[str]
    values: Sequence[Any]
    codes: NDArray[np.int32]

    def array(self) -> pa.Array:
        return pa.array(self.values, ARROW_TYPES[self.field.column.type]).take(self.codes)

    def rows_where(self, by_text: Sequence[bool]) -> Mask:
        return np.array(by_text, bool)[self.codes]

    def is_null(self) -> Mask:
        return self.rows_where([value is None for value in self.values])

    def is_unreadable(self) -> Mask:
        pairs = zip(self.texts, self.values, strict=True)
        return self.rows_where([v is None and not words.is_no_value(text) for text, v in pairs])

    def is_rounded_id(self) -> Mask:
        rounded = words.rounded_ids([*filter(None, self.values)])
        return self.rows_where([value in rounded for value in self.values])

    def describe(self, rows: NDArray[np.intp]) -> pa.Array:
        """Column and value for each of these rows, as in `price is 'ask me'`."""
        codes, places = np.unique(self.codes[rows], return_inverse=True)
        shown = [repr(text[:60]) if (text := self.texts[code]) else "empty" for code in codes]
        name = self.field.headers[0]
        return pa.array([f"{name} is {text}" for text in shown], pa.string()).take(places)


def parse(cells: Cells, layout: Layout, options: Options, file_name: str) -> dict[str, Parsed]:
    """Type each column of `cells`."""
    texts = {name: [*map(words.tidy, coded.texts)] for name, coded in cells.columns.items()}
    kinds = {name: layout.fields[name].kind for name in texts}
    values: dict[str, Sequence[Any]] = {}

    numeric = {n: [*map(numbers.readings, texts[n])] for n in texts if kinds[n] in _NUMERIC}
    file_mark = numbers.shown_mark(chain(*numeric.values()))
    for name, column in numeric.items():
        field, mark = layout.fields[name], None
        unsure = [*map(numbers.is_ambiguous, column)]
        if any(unsure):
            mark = numbers.settle_mark(column, field, options.decimal_mark, file_mark)
        if any(unsure) and not mark:
            point, comma = column[unsure.index(True)]
            raise UserError(
                f"{_place(cells, name, unsure)} could be {point:g} or {comma:g}. "
                'Set decimal_mark = "." or ",".'
            )
        values[name] = _numbers(texts[name], column, field, mark)

    dated = {n: [*map(dates.readings, texts[n])] for n in texts if kinds[n] == "date"}
    order = options.date_order or dates.settle_order([*chain(*dated.values())], file_name)
    if order is None:
        raise _ambiguous_date(cells, dated)
    for name, days in dated.items():
        values[name] = [every[dates.ORDERS.index(order)] for every in days]

    for name, kind in kinds.items():
        if kind == "boolean":
            values[name] = [*map(words.boolean, texts[name])]
        elif kind in ("id", "text"):
            read = words.identifier if kind == "id" else words.label
            values[name] = [read(text) or None for text in texts[name]]
    return {
        name: Parsed(layout.fields[name], texts[name], values[name], coded.codes)
        for name, coded in cells.columns.items()
    }


def _numbers(
    texts: list[str], column: list[numbers.Readings], field: Field, mark: DecimalMark | None
) -> Sequence[float | None]:
    values = [numbers.choose(both, mark) for both in column]
    values = [value if numbers.fits(value, field) else None for value in values]
    if field.kind == "count":
        # The accounting format writes every zero as a dash.
        dash = None if 0 in values else 0
        pairs = zip(texts, values, strict=True)
        return [(dash if text == "-" else None) if v is None else int(v) for text, v in pairs]
    is_share = field.kind == "percent" and max(filter(None, values), default=0) <= 1
    if is_share and not any("%" in text for text in texts):  # a spreadsheet holds 95% as 0.95
        return [value and round(100 * value, 8) for value in values]
    return values


def _ambiguous_date(cells: Cells, dated: Mapping[str, list[dates.Readings]]) -> UserError:
    """Show a date that has several readings, or else one that does not fit the first order."""
    n_readings = {name: [len({*every}) for every in days] for name, days in dated.items()}
    n_days = {name: [len({*every} - {None}) for every in days] for name, days in dated.items()}
    counts = n_days if max(chain(*n_days.values())) > 1 else n_readings
    name = next(name for name in counts if max(counts[name], default=0) > 1)
    return UserError(
        f"{_place(cells, name, [count > 1 for count in counts[name]])} is ambiguous: the file "
        'does not show which part is the day. Set date_order = "day-first", "month-first" or '
        '"year-first".'
    )


def _place(cells: Cells, name: str, by_text: Sequence[bool]) -> str:
    """Where the first of the marked texts stands."""
    column: Coded = cells.columns[name]
    row = np.array(by_text)[column.codes].argmax()
    text = column.texts[column.codes[row]].strip()
    return f"in row {cells.row_numbers[row]}, {name} {text!r}"
