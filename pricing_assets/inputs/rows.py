"""The one reader: any listings, hotels or metrics file to typed rows, none of them lost."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa

from pricing_assets.errors import UserError
from pricing_assets.inputs.cells import Cells
from pricing_assets.inputs.containers import find_table
from pricing_assets.inputs.files import InputFile
from pricing_assets.inputs.layout import Layout, simplified
from pricing_assets.inputs.options import Options
from pricing_assets.inputs.parsing import ARROW_TYPES, Mask, parse

_TOTALS = frozenset(["total", "totals", "grandtotal", "sum", "summe", "gesamt", "totaal", "totale"])
_REJECTED = pa.schema([("index", pa.int64()), ("reason", pa.string()), ("detail", pa.string())])


class Rows:
    """A file's typed rows, and the reason for each one that has been rejected so far."""

    def __init__(self, name: str, layout: Layout, cells: Cells, options: Options):
        self.name = name
        self.layout = layout
        self.numbers = cells.row_numbers
        self.columns = parse(cells, layout, options, name)
        self.warnings = list(cells.warnings)
        self.is_rejected = np.zeros(len(self), bool)
        self._rejected: list[pa.Table] = []
        if cells.malformed:
            details = [detail for _, detail in sorted(cells.malformed.items())]
            self.reject(np.isin(self.numbers, list(cells.malformed)), "malformed row", details)
        if self._ends_with_totals():
            self.reject(self.numbers == self.numbers[-1], "row of totals", [None])

    def __len__(self) -> int:
        return len(self.numbers)

    def table(self) -> pa.Table:
        """Every column of the layout, null where the file lacks it, and each row's source."""
        arrays = {
            name: self.columns[name].array()
            if name in self.columns
            else pa.nulls(len(self), ARROW_TYPES[field.column.type])
            for name, field in self.layout.fields.items()
        }
        # Encoded, so that the name takes one byte a row.
        name = pa.DictionaryArray.from_arrays(np.zeros(len(self), np.int8), [self.name])
        return pa.table(arrays | {"source_file": name, "source_row": self.numbers})

    def reject(self, where: Mask, reason: str, details: Sequence[str | None] | pa.Array) -> None:
        """Reject rows that are not rejected yet, with one detail for each."""
        indices = np.flatnonzero(where)
        if len(indices):
            reasons = pa.repeat(reason, len(indices))
            self._rejected.append(pa.table([indices, reasons, details], schema=_REJECTED))
            self.is_rejected |= where

    def reject_cells(self, name: str, where: Mask, reason: str) -> None:
        """Reject rows for what one column holds. A row keeps the first reason that it is given."""
        where = where & ~self.is_rejected
        if where.any():
            self.reject(where, reason, self.columns[name].describe(np.flatnonzero(where)))

    def reasons(self) -> dict[str, int]:
        counts: Counter[str] = Counter()
        for part in self._rejected:
            counts[part["reason"][0].as_py()] += len(part)
        return dict(counts.most_common())

    def record(self, file: InputFile, options: Options) -> dict[str, object]:
        """The values of the LOADED_FILE columns."""
        return {
            "source_file": file.name,
            "digest": file.digest,
            "read_with": options.read_with,
            "n_rows": len(self),
            "n_warnings": len(self.warnings),
            "warnings": "\n".join(self.warnings) or None,
        }

    def rejections(self, table: pa.Table) -> pa.Table:
        """The rejected rows of `table`, which is in the file's order, with reason and detail."""
        why = pa.concat_tables([_REJECTED.empty_table(), *self._rejected]).sort_by("index")
        chosen = table.take(why["index"]).append_column("reason", why["reason"])
        return chosen.append_column("detail", why["detail"])

    def refuse_if_mostly_rejected(self) -> None:
        n_rejected = int(self.is_rejected.sum())
        if 2 * n_rejected > len(self):
            first = max(self._rejected, key=len).slice(0, 1).to_pylist()[0]
            raise UserError(
                f"{self.name}: {n_rejected:,} of its {len(self):,} rows cannot be used, so none "
                f"was loaded. Row {self.numbers[first['index']]}: {first['reason']}"
                f" ({first['detail']})."
            )

    def place(self, name: str, where: Mask) -> str:
        """The first of these rows and what it holds, as in `row 7: price is 'ask me'`."""
        row = np.flatnonzero(where)[:1]
        return f"row {self.numbers[row[0]]}: {self.columns[name].describe(row)[0].as_py()}"

    def warn_of_unreadable_cells(self) -> None:
        """Optional cells that cannot be read are left empty, and their rows are kept."""
        for name, column in self.columns.items():
            where = column.is_unreadable() & ~self.is_rejected
            if where.any() and not column.field.is_needed:
                self.warnings.append(
                    f"Unreadable {name} cells were left empty: {where.sum():,} "
                    f"({self.place(name, where)})."
                )

    def _ends_with_totals(self) -> bool:
        return len(self) > 1 and any(
            simplified(column.texts[column.codes[-1]]) in _TOTALS
            for column in self.columns.values()
            if column.field.kind != "text"
        )


def read_rows(path: Path, layouts: Sequence[Layout], options: Options) -> Rows:
    """Read a file as the one of these layouts that its header fits best."""
    if path.name.encode(errors="replace").decode() != path.name:
        raise UserError(f"The name {path.name!a} is not valid text. Rename the file.")
    with _naming(path):
        if path.stat().st_size == 0:
            raise UserError("it is empty.")
        part = find_table(path, layouts, options)
        return Rows(path.name, part.header.layout, part.read(), options)


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise UserError(f"{path.name}: {error}") from error
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}.") from error
