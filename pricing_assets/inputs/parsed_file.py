"""A file's typed rows while they are vetted. Each is kept, or rejected with a reason."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pricing_assets.errors import UserError
from pricing_assets.inputs.cells import Cells, Codes
from pricing_assets.inputs.contents import Contents
from pricing_assets.inputs.headers import Header
from pricing_assets.inputs.layout import CURRENCY, TOTALS, Field
from pricing_assets.inputs.options import Options
from pricing_assets.inputs.parsing import ARROW_TYPES, Mask, parse, untyped


class ParsedFile:
    def __init__(
        self, name: str, header: Header, cells: Cells, options: Options, folder: str = "NAME"
    ):
        self.name, self.folder, self.options = name, folder, options
        self.header = header
        self.layout = header.layout
        self.row_numbers, self.open_position = cells.row_numbers, cells.open_position
        known = {
            name: untyped(self.layout.fields[name], cells.columns[places[0]])
            for name, places in header.places.items()
        }
        captions = "; ".join([name, *header.title])
        self.columns, self.decimal_mark = parse(known, self.row_numbers, options, captions)
        self.cells = cells.columns if self.layout.reads_unknown_columns else {}
        """By position, as written."""
        self.unknown = {at: self.cells[at] for at in header.unknown if at in self.cells}
        self.widths = cells.malformed
        self.warnings = list(cells.warnings)
        self.is_rejected = np.zeros(len(self), bool)
        self._rejected: list[tuple[NDArray[np.intp], str, pa.Array]] = []
        self._n_dropped = 0
        if cells.malformed:
            details = pa.array(
                [
                    f"{n} cells where the header has {len(header.cells)}"
                    for _, n in sorted(cells.malformed.items())
                ]
            )
            self.reject(np.isin(self.row_numbers, list(cells.malformed)), "malformed row", details)

    def __len__(self) -> int:
        return len(self.row_numbers)

    def table(
        self,
        rows: NDArray[np.intp] | slice = slice(None),
        given: Mapping[str, pa.Array] | None = None,
    ) -> pa.Table:
        """Every column of the layout, null where the file lacks it, and each row's source.

        `given` columns take the place of the file's own.
        """
        numbers = self.row_numbers[rows]

        def column(name: str, field: Field) -> pa.Array:
            if given and name in given:
                return given[name]
            if name in self.columns:
                return self.columns[name].array(rows)
            return pa.nulls(len(numbers), ARROW_TYPES[field.column.type])

        fields = self.layout.fields.items()
        arrays = {n: column(n, field) for n, field in fields if field.column is not CURRENCY}
        # Encoded, so that it takes one byte a row.
        name = pa.DictionaryArray.from_arrays(np.zeros(len(numbers), np.int8), [self.name])
        return pa.table(arrays | {"source_file": name, "source_row": numbers})

    def reject(self, where: Mask, reason: str, details: pa.Array | None = None) -> None:
        """Reject rows that are not rejected yet, with one detail for each."""
        if len(rows := np.flatnonzero(where)):
            details = pa.nulls(len(rows)) if details is None else details
            self._rejected.append((rows, reason, details))
            self.is_rejected |= where

    def drop_last(self, n_rows: int) -> None:
        """Treat the last lines as blank: they are neither used nor listed as rejected."""
        end, self._n_dropped = len(self) - n_rows, n_rows
        self.is_rejected[end:] = True
        self._rejected = [
            (rows[rows < end], reason, details.filter(rows < end))
            for rows, reason, details in self._rejected
            if rows[0] < end
        ]

    def reject_in_favour_of(self, rows: Codes, kept: Codes, reason: str) -> None:
        """Reject rows that repeat others, given the row that is kept for each."""
        where = np.zeros(len(self), bool)
        where[rows] = True
        numbers = pa.array(self.row_numbers[kept[np.argsort(rows)]]).cast(pa.string())
        self.reject(where, reason, pc.binary_join_element_wise("row", numbers, "is kept", " "))

    def reject_cells(self, name: str, where: Mask, reason: str) -> None:
        """Reject rows for what one column holds. A row keeps the first reason that it is given."""
        where = where & ~self.is_rejected
        if where.any():
            self.reject(where, reason, self.columns[name].describe(np.flatnonzero(where)))

    def require(self, *names: str) -> None:
        """Reject the rows that have no value in one of these columns."""
        for name in names:
            column = self.columns[name]
            self.reject_cells(name, column.is_unreadable(), f"unreadable {column.field.label}")
            self.reject_cells(name, column.is_null(), f"no {column.field.label}")

    def refuse_if_mostly_rejected(self) -> None:
        faults = [fault for fault in self._rejected if fault[1] != TOTALS]
        n_faulty = sum(len(rows) for rows, _, _ in faults)
        if n_faulty > np.count_nonzero(~self.is_rejected):
            rows, reason, details = max(faults, key=lambda fault: len(fault[0]))
            raise UserError(
                f"{n_faulty:,} of its {len(self):,} rows cannot be used, so none was loaded. "
                f"Row {self.row_numbers[rows[0]]}: {reason} ({details[0].as_py()})."
            )

    def place(self, name: str, where: Mask) -> str:
        """The first of these rows and what it holds, as in `row 7: price is 'ask me'`."""
        row = np.array([where.argmax()])
        return f"row {self.row_numbers[row[0]]}: {self.columns[name].describe(row)[0].as_py()}"

    def warn_of_unreadable_cells(self) -> None:
        """Optional cells that cannot be read are left empty, and their rows are kept."""
        for name, column in self.columns.items():
            where = column.is_unreadable() & ~self.is_rejected
            if where.any() and not self.layout.is_needed(name):
                self.warnings.append(
                    f"Unreadable {name} cells were left empty: {where.sum():,} "
                    f"({self.place(name, where)})."
                )

    def contents(self, table: pa.Table, **particulars: Any) -> Contents:
        """The result of vetting, in which `table` holds what is to be stored."""
        return Contents(
            name=self.name,
            kind=self.layout.kind,
            table=table,
            rejected=self._rejections(),
            n_rows=len(self) - self._n_dropped,
            warnings=self.warnings,
            columns=list(self.columns),
            headers=[cell for cell in self.header.cells if cell],
            ignored_columns=self.header.ignored,
            **particulars,
        )

    def _rejections(self) -> pa.Table:
        nothing = (np.zeros(0, np.intp), "", pa.nulls(0))
        return pa.concat_tables(
            self.table(rows)
            .append_column("reason", pa.repeat(reason, len(rows)))
            .append_column("detail", details.cast(pa.string()))
            for rows, reason, details in self._rejected or [nothing]
        )
