"""Rows of one file that share an id. Which one is kept depends on values, never on row order."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pricing_assets.inputs.layout import CONFLICT, DUPLICATE
from pricing_assets.inputs.parsed_file import ParsedFile


def reject_repeats(file: ParsedFile, table: pa.Table, key: str, prefer: Sequence[str]) -> int:
    """Of each id, keep the row that is highest in `prefer` and then in the other columns.

    Returns how many rows have an id whose rows disagree.
    """
    rows = np.flatnonzero(~file.is_rejected)
    rows = rows[table[key].take(rows).to_pandas().duplicated(keep=False)]
    if not len(rows):
        return 0
    names = [*dict.fromkeys(n for n in (key, *prefer, *file.columns) if n in table.column_names)]
    rows = rows[pc.sort_indices(table.take(rows), [(name, "descending") for name in names])]
    repeated = table.select(names).take(rows).to_pandas()
    variants = repeated.groupby(names, dropna=False, sort=False).ngroup().to_numpy()
    is_best = ~repeated[key].duplicated().to_numpy()
    best = np.flatnonzero(is_best)[is_best.cumsum() - 1]
    differs = variants != variants[best]
    for reason, chosen in ((DUPLICATE, ~is_best & ~differs), (CONFLICT, differs)):
        file.reject_in_favour_of(rows[chosen], rows[best[chosen]], reason)
    return int(np.isin(best, best[differs]).sum())
