"""Rows of one metrics file that share a day and pair, as when it is split by device or audience."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pricing_assets.conversion.raw.layout import FIGURES, IDS
from pricing_assets.conversion.raw.signals import Floats
from pricing_assets.inputs.layout import DUPLICATE
from pricing_assets.inputs.parsed_file import ParsedFile


def key_numbers(file: ParsedFile) -> NDArray[np.int64]:
    """One number for each day and pair. Days, hotels and advertisers cannot overflow it."""
    keys = np.zeros(len(file), np.int64)
    for column in (file.columns[name] for name in ("date", *IDS) if name in file.columns):
        keys *= len(column.values) + 1
        keys += column.ranks()[column.codes]
    return keys


def has_repeats(keys: NDArray[np.int64]) -> bool:
    in_order = np.sort(keys)
    return bool((in_order[1:] == in_order[:-1]).any())


def reject_exact_duplicates(file: ParsedFile, keys: NDArray[np.int64]) -> None:
    """Reject the rows that repeat an earlier one in every column, unknown ones included."""
    rows = np.flatnonzero(~file.is_rejected)
    compared = [
        keys,
        file.columns["date"].codes,  # as written, since hours tell rows apart
        *(c.ranks()[c.codes] for name in FIGURES if (c := file.columns.get(name))),
        *(coded.codes for coded in file.unknown.values()),
    ]
    table = pa.table({str(at): codes[rows] for at, codes in enumerate(compared)})
    groups = table.append_column("row", pa.array(rows)).group_by(
        table.column_names, use_threads=False
    )
    alike = groups.aggregate([("row", "list")])["row_list"].combine_chunks()
    firsts = pc.list_element(alike, 0).take(pc.list_parent_indices(alike)).to_numpy()
    rows = alike.flatten().to_numpy()
    file.reject_in_favour_of(rows[rows != firsts], firsts[rows != firsts], DUPLICATE)


def summed(
    keys: NDArray[np.int64], figures: dict[str, Floats], signals: dict[str, Floats]
) -> tuple[NDArray[np.intp], dict[str, Floats], dict[str, Floats]]:
    """Each key's first row, its summed figures, and its signals' means weighted by clickouts.

    A sum with an unknown part is unknown. Where no row has clickouts, the rows weigh the same.
    """
    _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)

    def total(values: Floats) -> Floats:
        return np.asarray(np.bincount(groups, values, len(firsts)), float)

    def mean(values: Floats) -> Floats:
        is_known = ~np.isnan(values)
        weights = figures["n_clickouts"] * is_known
        weights = np.where(total(weights)[groups] > 0, weights, is_known)
        with np.errstate(invalid="ignore"):
            return total(np.nan_to_num(values) * weights) / total(weights)

    # Rounded, so that the same rows in another order do not look like a correction.
    return (
        firsts,
        {name: total(values).round(8) for name, values in figures.items()},
        {name: mean(values).round(8) for name, values in signals.items()},
    )
