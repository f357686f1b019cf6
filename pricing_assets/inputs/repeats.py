"""Rows of one file that share a key. Which one is kept depends on values, never on row order."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pricing_assets.inputs.columns import CONFLICT, DUPLICATE
from pricing_assets.inputs.parsed_file import ParsedFile


def reject_repeats(
    file: ParsedFile, table: pa.Table, key: Sequence[str], prefer: Sequence[str]
) -> int:
    """Of each key, keep the row that is highest in `prefer` and then in the other columns.

    Returns how many rows have a key whose rows disagree.
    """
    candidates = np.flatnonzero(~file.is_rejected)
    keys = _key_codes(table, key)[candidates]
    in_order = np.sort(keys)
    is_repeated = np.isin(keys, in_order[1:][in_order[1:] == in_order[:-1]])
    if not is_repeated.any():
        return 0
    indices, keys = candidates[is_repeated], keys[is_repeated]
    compared = list(
        dict.fromkeys([*prefer, *(name for name in file.columns if name in table.column_names)])
    )
    repeated = table.select(compared).take(indices).append_column("key", pa.array(keys))
    by = [("key", "ascending"), *((name, "descending") for name in compared)]
    order = pc.sort_indices(repeated, by).to_numpy()

    starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    best = np.empty(len(order), np.intp)
    best[order] = np.repeat(order[starts], np.diff(starts, append=len(order)))
    differs = np.zeros(len(order), bool)
    for name in compared:
        codes = _codes(repeated[name])
        differs |= codes != codes[best]

    loses = best != np.arange(len(best))
    for reason, chosen in ((DUPLICATE, loses & ~differs), (CONFLICT, differs)):
        where = np.zeros(len(file), bool)
        where[indices[chosen]] = True
        kept = pa.array(file.row_numbers[indices[best[chosen]]]).cast(pa.string())
        file.reject(where, reason, pc.binary_join_element_wise("row", kept, "is kept", " "))
    return int(np.isin(best, best[differs]).sum())


def _key_codes(table: pa.Table, key: Sequence[str]) -> NDArray[np.int64]:
    """One number for each combination. Days, hotels and advertisers cannot overflow it."""
    combined = np.zeros(len(table), np.int64)
    for name in key:
        codes = _codes(table[name])
        combined = combined * (int(codes.max(initial=0)) + 1) + codes
    return combined


def _codes(column: pa.ChunkedArray) -> NDArray[np.int32]:
    coded = column.combine_chunks().dictionary_encode(null_encoding="encode")
    return np.asarray(coded.indices)
