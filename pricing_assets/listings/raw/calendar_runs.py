"""A calendar's nights as runs of like nights, of which there are ten to a hundred times fewer."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pricing_assets.inputs.layout import CONFLICT, DUPLICATE
from pricing_assets.inputs.parsed_file import ParsedFile

_VALUES = ("is_available", "price", "minimum_nights")
_ROWS_AT_A_TIME = 1_000_000
_DAYS_APART = 1_000_000  # more than any day's ordinal, so that no run reaches the next listing


def runs_of_nights(file: ParsedFile) -> pa.Table:
    """Rows may come in any order. Of a night's repeats, the closed, cheapest one is kept."""
    ids, dates = file.columns["listing_id"], file.columns["date"]
    listings = ids.ranks().astype(np.int64)
    days = np.array([day.toordinal() if day else 0 for day in dates.values], np.int64)
    compared = [(c.ranks(), c.codes) for name in _VALUES if (c := file.columns.get(name))]
    is_duplicate, is_conflict = np.zeros((2, len(file)), bool)
    parts = []
    # Sorting a few listings at a time keeps the memory near that of the coded columns.
    n_parts = len(file) // _ROWS_AT_A_TIME + 1
    part_of_row = (listings % n_parts).astype(np.uint8)[ids.codes]
    for part in range(n_parts):
        rows = np.flatnonzero((part_of_row == part) & ~file.is_rejected)
        nights = listings[ids.codes[rows]] * _DAYS_APART + days[dates.codes[rows]]
        values = np.zeros(len(rows), np.int64)
        for ranks, codes in compared:
            values = values * (int(ranks.max(initial=0)) + 1) + ranks[codes[rows]]
        order = np.argsort(nights, kind="stable")
        if (np.diff(nights[order]) == 0).any():
            order = np.lexsort((values, nights))
        rows, nights, values = rows[order], nights[order], values[order]

        is_repeat = np.diff(nights, prepend=-1) == 0
        is_like_last = np.diff(values, prepend=-1) == 0
        is_duplicate[rows[is_repeat & is_like_last]] = True
        is_conflict[rows[is_repeat & ~is_like_last]] = True
        rows, nights, values = rows[~is_repeat], nights[~is_repeat], values[~is_repeat]

        starts = (np.diff(nights, prepend=-1) != 1) | (np.diff(values, prepend=-1) != 0)
        parts.append(_runs(file, rows[starts], rows[np.roll(starts, -1)]))
    file.reject(is_duplicate, DUPLICATE)
    file.reject(is_conflict, CONFLICT)
    return pa.concat_tables(parts)


def _runs(file: ParsedFile, firsts: NDArray[np.intp], lasts: NDArray[np.intp]) -> pa.Table:
    first, ids = file.table(firsts), file.columns["listing_id"]
    return pa.table(
        {
            "listing_id": ids.encoded(firsts),
            "first_date": first["date"],
            "last_date": file.columns["date"].array(lasts),
            "is_available": first["is_available"],
            "price": pc.if_else(pc.greater(first["price"], 0), first["price"], None),
            "minimum_nights": first["minimum_nights"],
        }
    )
