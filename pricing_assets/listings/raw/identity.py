"""Giving every listing an id and a room type that mean the same in every file."""

import hashlib
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pricing_assets.inputs.layout import simplified
from pricing_assets.inputs.rows import Rows

UNKNOWN_ROOM_TYPE = "Unknown"
MADE_ID = r"^[^-]+-[0-9a-f]{12}(-\d+)?$"
"""Matches the id that a row gets if its own is missing, or was rounded by a spreadsheet."""

_ROOM_TYPES = {
    simplified(spelling): spellings[0]
    for spellings in (
        ("Entire home/apt", "entire home", "entire home/apartment", "entire place"),
        ("Private room",),
        ("Shared room",),
        ("Hotel room",),
    )
    for spelling in spellings
}
# What makes a listing the same one in the next snapshot. Its price does not.
_LASTING = ("latitude", "longitude", "room_type", "host_id", "name")


def identified(rows: Rows) -> tuple[pa.Table, int]:
    """The file's table with ids and room types put right, and how many ids were rounded."""
    table = rows.table()
    spellings = rows.columns["room_type"]
    room_types = pa.array([*map(_room_type, spellings.values)], pa.string()).take(spellings.codes)
    table = table.drop_columns("room_type").append_column("room_type", room_types)

    is_rounded = np.zeros(len(rows), bool)
    if "listing_id" in rows.columns:
        is_rounded = rows.columns["listing_id"].is_rounded_id()
    needs_id = is_rounded | table["listing_id"].is_null().to_numpy()
    if needs_id.any():
        made = pa.array(_made_ids(table.filter(needs_id)), pa.large_string())
        ids = pc.replace_with_mask(table["listing_id"].combine_chunks(), pa.array(needs_id), made)
        table = table.drop_columns("listing_id").append_column("listing_id", ids)
    return table, int(is_rounded.sum())


def _room_type(text: str | None) -> str:
    if not text:
        return UNKNOWN_ROOM_TYPE
    return _ROOM_TYPES.get(simplified(text)) or " ".join(text.split()).capitalize()


def _made_ids(table: pa.Table) -> list[str]:
    """Ids that follow from what a row holds. Twins are numbered in the order of their values."""
    lasting = zip(*(table[name].to_pylist() for name in _LASTING), strict=True)
    stems = [
        f"{rounded or 'made'}-{hashlib.blake2b(ascii(values).encode(), digest_size=6).hexdigest()}"
        for rounded, values in zip(table["listing_id"].to_pylist(), lasting, strict=True)
    ]
    values = [name for name in table.column_names if not name.startswith("source_")]
    by = [(name, "ascending") for name in sorted(values, key=lambda name: name == "price")]
    ids, seen = list(stems), Counter[str]()
    for index in pc.sort_indices(table, by).to_pylist():
        seen[stems[index]] += 1
        if seen[stems[index]] > 1:
            ids[index] += f"-{seen[stems[index]]}"
    return ids
