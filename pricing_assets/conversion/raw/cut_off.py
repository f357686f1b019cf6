"""Refusing a metrics file that was cut inside its very last cell, where 12 would read as 1.

A cut anywhere else in a row leaves too few cells, which the reader sees. Many whole files lack the
last line end too, so that alone proves nothing.
"""

import re

import numpy as np

from pricing_assets.conversion.raw.split_rows import FIGURES
from pricing_assets.errors import UserError
from pricing_assets.inputs.contents import OpenCell
from pricing_assets.inputs.parsed_file import ParsedFile

_FEWEST_TO_JUDGE = 20


def open_cell(file: ParsedFile) -> OpenCell | None:
    """The figure that ends a file with no last line end. The rows above it may show it cut."""
    name = next((n for n, at in file.header.places.items() if at[0] == file.open_position), None)
    if name not in ("date", *FIGURES):
        return None
    column = file.columns[name]
    cell = OpenCell(int(file.row_numbers[-1]), name, str(column.cells[column.codes[-1]]))
    lengths = np.array([len(str(text)) for text in column.cells])
    is_shortest = np.dot(lengths <= len(cell.text), column.counts) == 1
    # A report sorted by a figure ends with its shortest one, so only an empty figure is odd.
    if is_shortest and len(file) >= _FEWEST_TO_JUDGE and (name == "date" or not cell.text):
        raise UserError(breaks_off(cell, "unlike any other row"))
    return None if name == "date" else cell


def is_cut_from(cell: OpenCell, figure: float) -> bool:
    """Whether the cell has only the first digits of this figure."""
    kept, whole = (re.sub(r"\D", "", text) for text in (cell.text, f"{figure:.15g}"))
    return figure > 0 and kept != whole and whole.startswith(kept)


def breaks_off(cell: OpenCell, evidence: str) -> str:
    return (
        f"it is incomplete: it breaks off in row {cell.row}, whose {cell.column} is "
        f"{repr(cell.text) if cell.text else 'empty'}, {evidence}. Download or copy it again. "
        "If that row is right, add a line end after it."
    )
