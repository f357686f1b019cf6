"""Refusing a metrics file that was cut inside its very last cell.

A cut anywhere else in a row leaves too few cells, which the reader sees. Many whole files lack the
last line end too, so that alone proves nothing.
"""

import numpy as np

from pricing_assets.conversion.raw.layout import FIGURES
from pricing_assets.errors import UserError
from pricing_assets.inputs.parsed_file import ParsedFile

_FEWEST_TO_JUDGE = 20


def refuse_cut_last_cell(file: ParsedFile) -> None:
    name = next((n for n, at in file.header.places.items() if at[0] == file.open_position), None)
    if name not in ("date", *FIGURES) or len(file) < _FEWEST_TO_JUDGE or file.is_rejected[-1]:
        return
    column = file.columns[name]
    text = str(column.cells[column.codes[-1]])
    lengths = np.array([len(str(cell)) for cell in column.cells])
    is_shortest = np.dot(lengths <= len(text), column.counts) == 1
    # A report sorted by a figure ends with its shortest one, so only an empty figure is odd.
    if is_shortest and (name == "date" or not text):
        raise UserError(
            f"it is incomplete: it breaks off in row {file.row_numbers[-1]}, whose {name} is "
            f"{repr(text) if text else 'empty'}, unlike any other row. Download or copy it again. "
            "If that row is right, add a line end after it."
        )
