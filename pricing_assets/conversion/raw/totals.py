"""The rows of a report that are no figures of their own: totals, subtotals and the footer."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from pricing_assets.conversion.raw import platforms
from pricing_assets.conversion.raw.ids import Ids
from pricing_assets.conversion.raw.layout import FIGURES
from pricing_assets.inputs.cells import Cell, Codes
from pricing_assets.inputs.layout import TOTALS
from pricing_assets.inputs.parsed_file import ParsedFile
from pricing_assets.inputs.parsing import Mask
from pricing_assets.inputs.totals import WORD, are_totals

_ALL = re.compile(r"\(?(?:all|alle|tod[oa]s|tous|toutes|tutt[ie])(?: \w+)?\)?", re.IGNORECASE)
_BARE = re.compile(WORD, re.IGNORECASE)
_HEADING = re.compile(rf"{WORD}\s?:\D*", re.IGNORECASE)  # Google's "Total: Account"
_MENTION = re.compile(rf".*\b{WORD}\b.*", re.IGNORECASE)
_MOST_LABELS = 100_000


def drop_footer(file: ParsedFile) -> None:
    """Below the last row with a date or a figure, lines such as a copyright are no rows."""
    is_note = np.ones(len(file), bool)
    for name in ("date", *FIGURES):
        if column := file.columns.get(name):
            is_note &= column.is_null()
    if not is_note.any() or not (n_notes := int(is_note[::-1].argmin())):
        return
    widest = max(file.widths.get(row, 1) for row in file.row_numbers[-n_notes:])
    if file.row_numbers[-n_notes] - file.row_numbers[-n_notes - 1] > 1:  # after a blank line
        is_footer = widest <= 2
    else:  # a text that ends in its first cell may have been cut there
        is_footer = widest == 1 and file.open_position != 0
    if is_footer:
        file.drop_last(n_notes)


def reject_labelled_totals(file: ParsedFile, ids: Ids) -> None:
    """Reject the rows that are headed as a total, or that say "total" and lack an id or a day."""
    has_gap = ids.is_missing if ids.places else np.zeros(len(file), bool)
    if days := file.columns.get("date"):
        has_gap = has_gap | days.is_null()
        for pattern in (_ALL, _MENTION):
            file.reject(_matches(pattern, days.cells, days.codes) & ~file.is_rejected, TOTALS)
    for _, cells, codes in _labels(file, ids):
        is_total = _matches(_HEADING, cells, codes)
        if has_gap.any():
            is_total |= has_gap & _matches(_MENTION, cells, codes)
        file.reject(is_total & ~file.is_rejected, TOTALS)


def reject_sums(file: ParsedFile, ids: Ids, keys: NDArray[np.int64]) -> None:
    """Reject the rows whose label could be a name too, if their place or clicks show a sum."""
    _reject_if_sum(file, ids.is_missing if ids.places else file.columns["date"].is_null())
    for at, cells, codes in _labels(file, ids):
        if any(labelled := are_totals(cells)):
            is_total = np.array(labelled)[codes] & ~file.is_rejected
            if platforms.stands_for(file.header.cells[at], "keyword", "search_term"):
                pass  # people do search for "total"
            elif at in ids.all_places:
                file.reject(is_total & _matches(_BARE, cells, codes), TOTALS)
            else:
                has_parts = np.isin(keys, keys[~is_total & ~file.is_rejected])
                file.reject(is_total & has_parts, TOTALS)
            _reject_if_sum(file, is_total)
        _reject_if_sum(file, _matches(_ALL, cells, codes))


def _reject_if_sum(file: ParsedFile, rows: Mask) -> None:
    """A report with subtotals at several levels has every click once for each level."""
    if not (rows := rows & ~file.is_rejected).any():
        return
    clicks, days = file.columns["n_clickouts"], file.columns["date"]
    counts = np.nan_to_num(np.array(clicks.values, float))[clicks.codes]
    ours, others = (
        np.bincount(days.ranks()[days.codes], counts * chosen)
        for chosen in (rows, ~rows & ~file.is_rejected)
    )
    n_levels = max(1, ours.sum() // max(others.sum(), 1))
    if others.any() and (ours.sum() == others.sum() or np.array_equal(ours, n_levels * others)):
        file.reject(rows, TOTALS)


def _labels(file: ParsedFile, ids: Ids) -> Iterator[tuple[int, list[Cell], Codes]]:
    """The ids' columns, the finest first, and then the unknown ones."""
    for at in (*reversed(ids.all_places), *file.unknown):
        coded = file.cells[at]
        if len(coded.distinct) < _MOST_LABELS:
            yield at, coded.cells(), coded.codes


def _matches(pattern: re.Pattern[str], cells: Sequence[Cell], codes: Codes) -> Mask:
    found = [isinstance(cell, str) and bool(pattern.fullmatch(cell.strip())) for cell in cells]
    return np.array(found, bool)[codes] if any(found) else np.zeros(len(codes), bool)
