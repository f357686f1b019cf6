"""The rows of totals that reports and spreadsheets put among the data."""

import re

import numpy as np

from pricing_assets.inputs.cells import Cell
from pricing_assets.inputs.parsed_file import TOTALS, ParsedFile

_WORD = r"(?:grand |sub-? ?|daily |day )?(?:totals?|sum|summe|gesamt(?:summe)?|totaal|totale)"
# "Total", Google's "Total: Account", and a spreadsheet's subtotal "2023-08-01 Total".
_TOTAL = re.compile(rf"{_WORD} ?(?::.*|\(.*\)|for .*)?|(?P<of>.+) total", re.IGNORECASE)
_MOST_LABELS = 100_000


def reject_totals(file: ParsedFile) -> None:
    """Reject the rows that are labelled as totals in an id, a date, a number or a breakdown."""
    is_total = np.zeros(len(file), bool)
    for column in file.columns.values():
        if column.field.kind == "id":
            is_total |= column.rows_where(_are_totals(column.cells))
        elif column.field.kind != "text":
            pairs = zip(column.cells, column.values, strict=True)
            is_total |= column.rows_where([v is None and bool(_match(cell)) for cell, v in pairs])
    for other in file.unknown.values():
        if len(other.distinct) <= _MOST_LABELS:
            is_labelled = np.array(_are_totals(other.cells()), bool)[other.codes]
            # A breakdown that says "Total" in every row is just not broken down.
            is_total |= is_labelled & ~is_labelled.all()
    file.reject(is_total & ~file.is_rejected, TOTALS)


def _are_totals(labels: list[Cell]) -> list[bool]:
    """ "12 Total" is one only beside a "12", so that a Hotel Total stays."""
    known = {None, *map(str, labels)}
    return [bool(found and found["of"] in known) for found in map(_match, labels)]


def _match(cell: Cell) -> re.Match[str] | None:
    return _TOTAL.fullmatch(cell.strip()) if isinstance(cell, str) else None
