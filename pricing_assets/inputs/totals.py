"""The rows of totals that reports and spreadsheets put among the data."""

import re

import numpy as np

from pricing_assets.inputs.cells import Cell
from pricing_assets.inputs.layout import TOTALS
from pricing_assets.inputs.parsed_file import ParsedFile

WORD = (
    r"(?:grand |sub-? ?|daily |day )?"
    r"(?:total(?:s|e|es|i)?|totais|sum|summe|gesamt(?:summe)?|totaal)"
)
# "Total", Google's "Total: Account", and a spreadsheet's subtotal "2023-08-01 Total".
_TOTAL = re.compile(rf"{WORD} ?(?::.*|\(.*\)|for .*)?|(?P<of>.+) total", re.IGNORECASE)


def reject_totals(file: ParsedFile) -> None:
    """Reject the rows that are labelled as totals in an id, a date or a number."""
    is_total = np.zeros(len(file), bool)
    for column in file.columns.values():
        if column.field.kind == "id":
            is_total |= column.rows_where(are_totals(column.cells))
        elif column.field.kind != "text":
            pairs = zip(column.cells, column.values, strict=True)
            is_total |= column.rows_where([v is None and bool(_match(cell)) for cell, v in pairs])
    file.reject(is_total & ~file.is_rejected, TOTALS)


def are_totals(labels: list[Cell]) -> list[bool]:
    """A label like "12 Total" counts only beside a "12", so that a Hotel Total stays."""
    known = {None, *map(str, labels)}
    return [bool(found and found["of"] in known) for found in map(_match, labels)]


def _match(cell: Cell) -> re.Match[str] | None:
    return _TOTAL.fullmatch(cell.strip()) if isinstance(cell, str) else None
