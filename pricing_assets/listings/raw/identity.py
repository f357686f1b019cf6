"""Giving every listing an id and a room type that mean the same in every file."""

import hashlib
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pricing_assets.inputs.layout import simplified
from pricing_assets.inputs.parsed_file import ParsedFile
from pricing_assets.inputs.parsing import Mask

UNKNOWN_ROOM_TYPE = "Unknown"
MADE_ID = r"^[^-]+-[0-9a-f]{12}(-\d+)?$"
"""Matches the id that a row gets if its own is missing, or was rounded by a spreadsheet."""

_ROOM_TYPES = {
    simplified(spelling): spellings[0]
    for spellings in (
        ("Entire home/apt", "entire home", "entire home/apartment", "entire place", "entire"),
        ("Private room",),
        ("Shared room",),
        ("Hotel room",),
    )
    for spelling in spellings
}
# What makes a listing the same one in the next snapshot. Its price does not.
_LASTING = ("latitude", "longitude", "room_type", "host_id", "name")


def identified(file: ParsedFile) -> tuple[pa.Table, int]:
    """The file's table with ids and room types put right, and how many ids were rounded."""
    table = _with(file.table(), "room_type", _room_types(file))
    is_rounded = np.zeros(len(file), bool)
    if "listing_id" in file.columns:
        is_rounded = file.columns["listing_id"].is_rounded_id()
    has_no_id = table["listing_id"].is_null().to_numpy()
    if (needs_id := is_rounded | has_no_id).any():
        table = _filled(table, "listing_id", needs_id, _made_ids(table.filter(needs_id)))
    if (is_anonymous := has_no_id & table["host_id"].is_null().to_numpy()).any():
        table = _filled(table, "host_id", is_anonymous, _made_hosts(table.filter(is_anonymous)))
    return table, int(is_rounded.sum())


def _with(table: pa.Table, name: str, values: pa.Array) -> pa.Table:
    return table.set_column(table.column_names.index(name), name, values)


def _filled(table: pa.Table, name: str, where: Mask, texts: Sequence[str | None]) -> pa.Table:
    made = pa.array(texts, pa.large_string())
    return _with(table, name, pc.replace_with_mask(table[name].combine_chunks(), where, made))


def _room_types(file: ParsedFile) -> pa.Array:
    if given := file.columns.get("room_type"):
        return pa.array([*map(_room_type, given.values)], pa.string()).take(given.codes)
    if given := file.columns.get("property_type"):
        return pa.array([*map(_implied_room_type, given.values)], pa.string()).take(given.codes)
    return pa.repeat(UNKNOWN_ROOM_TYPE, len(file))


def _room_type(text: str | None) -> str:
    if not text:
        return UNKNOWN_ROOM_TYPE
    return _ROOM_TYPES.get(simplified(text)) or " ".join(text.split()).capitalize()


def _implied_room_type(property_type: str | None) -> str:
    """Airbnb's property types begin with it, as in "Private room in condo"."""
    given = simplified(property_type or "")
    implied = (name for start, name in _ROOM_TYPES.items() if given.startswith(start))
    return next(implied, UNKNOWN_ROOM_TYPE)


def _made_hosts(table: pa.Table) -> list[str | None]:
    """One host for the rows on one point, which may be one place on several nights.

    Every model keeps a host's listings in one fold, so no copy is then predicted from another.
    """
    points = list(zip(table["latitude"].to_pylist(), table["longitude"].to_pylist(), strict=True))
    n_rows = Counter(points)
    return [f"made-{_digest(point)}" if n_rows[point] > 1 else None for point in points]


def _digest(values: object) -> str:
    return hashlib.blake2b(ascii(values).encode(), digest_size=6).hexdigest()


def _made_ids(table: pa.Table) -> list[str]:
    """Ids that follow from what a row holds. Twins are numbered in the order of their values."""
    lasting = zip(*(table[name].to_pylist() for name in _LASTING), strict=True)
    stems = [
        f"{rounded or 'made'}-{_digest(values)}"
        for rounded, values in zip(table["listing_id"].to_pylist(), lasting, strict=True)
    ]
    values = [name for name in table.column_names if not name.startswith("source_")]
    # The order of these columns decides which twin has which number, in every snapshot.
    values.sort(key=lambda name: (name == "price", name == "room_type"))
    by = [(name, "ascending") for name in values]
    ids, seen = list(stems), Counter[str]()
    for index in pc.sort_indices(table, by).to_pylist():
        seen[stems[index]] += 1
        if seen[stems[index]] > 1:
            ids[index] += f"-{seen[stems[index]]}"
    return ids
