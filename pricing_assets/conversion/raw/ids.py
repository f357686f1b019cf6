"""The two ids of a metrics file. An export's are its levels: campaign, ad group, keyword."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np

from pricing_assets.conversion.labels.joining import joined
from pricing_assets.conversion.raw import platforms
from pricing_assets.conversion.raw.layout import IDS
from pricing_assets.errors import UserError
from pricing_assets.inputs import words
from pricing_assets.inputs.cells import Cell
from pricing_assets.inputs.layout import simplified
from pricing_assets.inputs.parsed_file import ParsedFile
from pricing_assets.inputs.parsing import Mask, TypedColumn

_NAMES = ("account", "campaign", "ad_group", "ad_set", "keyword", "match_type", "ad")
_NOUNS = {
    "account": "account",
    "campaign_id": "campaign",
    "campaign": "campaign",
    "ad_group": "ad group",
    "ad_set": "ad set",
    "keyword": "keyword",
    "ad": "ad",
}
_NOT_APPLICABLE = ("", "--")


@dataclass(frozen=True)
class Ids:
    places: dict[str, list[int]]
    """Where the columns of each id stand. An id that the file lacks is left out."""
    required: list[str]
    """The ids without which a row cannot be used."""
    is_missing: Mask
    """The rows that name no hotel or campaign."""
    is_named: bool
    """Whether the settings list any id's columns, if only as none."""
    name_place: int | None
    """Where the campaign's name stands, if its number is the hotel_id."""

    @property
    def all_places(self) -> list[int]:
        return [at for places in self.places.values() for at in places]


def read_ids(file: ParsedFile) -> Ids:
    """Give the file the id columns that its settings name, or else that its levels make up."""
    single = {name: file.header.places[name] for name in IDS if name in file.columns}
    lists = _listed_in_settings(file)
    places = single | lists
    # An id that is a single column is the user's own, and no level is added to it.
    if not single and "hotel_id" not in lists:
        taken = set(lists.get("advertiser_id", []))
        first, *finer = [level for level in _levels(file) if taken.isdisjoint(level)] or [[]]
        places = {"hotel_id": first, "advertiser_id": [*chain(*finer)]} | lists
    places = {name: places[name] for name in IDS if places.get(name)}
    parts = {at: _part(file, name, at) for name in places for at in places[name]}
    for part in parts.values():
        refuse_rounded(file, part)
    for name in places:
        file.columns[name] = _combined([parts[at] for at in places[name]])
    filled = [name for name in places if any(file.columns[name].values)] or list(places)
    # A row of totals may well name its account.
    account = platforms.find("account", file.header.cells)
    leads = sorted(places[filled[0]], key=lambda at: at == account) if filled else []
    name_place = _name_place(file, places)
    file.unknown = {at: c for at, c in file.unknown.items() if at not in (*parts, name_place)}
    return Ids(
        places=places,
        required=[name for name in filled if name in single or name == filled[0]],
        is_missing=parts[leads[0]].is_null() if leads else np.ones(len(file), bool),
        is_named=bool(lists),
        name_place=name_place,
    )


def refuse_rounded(file: ParsedFile, ids: TypedColumn) -> None:
    if len(rows := np.flatnonzero(ids.is_rounded_id())):
        raise UserError(
            f"a spreadsheet has rounded its ids (row {file.row_numbers[rows[0]]}: "
            f"{ids.describe(rows[:1])[0].as_py()}), so rows can no longer be told apart. "
            "Export it again with the ids as text."
        )


def labels_of(file: ParsedFile, ids: Ids) -> dict[str, Any]:
    """The fields of `Labels` that this file tells."""
    cells = file.header.cells
    labels: dict[str, Any] = {}
    for name in IDS:
        kind = name.removesuffix("_id")
        labels[f"{kind}_headers"] = headers = [cells[at] for at in ids.places.get(name, [])]
        if levels := [level for h in headers if (level := platforms.stands_for(h, *_NOUNS))]:
            labels[kind] = _NOUNS[levels[-1]]
    if "bid" in file.columns:
        labels["bid_header"] = cells[file.header.places["bid"][0]]
    if ids.name_place is not None:
        numbers, names = file.columns["hotel_id"], _part(file, "hotel_id", ids.name_place)
        rows = np.flatnonzero(~file.is_rejected)
        last_names = np.full(len(numbers.values), -1)
        last_names[numbers.codes[rows]] = names.codes[rows]
        pairs = zip(numbers.values, last_names, strict=True)
        labels["name_header"] = cells[ids.name_place]
        labels["hotel_names"] = {
            number: names.values[at] for number, at in pairs if at >= 0 and names.values[at]
        }
    return labels


def _name_place(file: ParsedFile, places: dict[str, list[int]]) -> int | None:
    number, name = (platforms.find(role, file.header.cells) for role in ("campaign_id", "campaign"))
    is_wanted = places.get("hotel_id") == [number] and name not in places.get("advertiser_id", [])
    return name if is_wanted else None


def _listed_in_settings(file: ParsedFile) -> dict[str, list[int]]:
    """A file with none of a setting's headers, such as another platform's, loads as usual."""
    keys = [*map(simplified, file.header.cells)]
    lists = {}
    for known, wanted in file.options.columns.items():
        if (name := file.layout.name_for(known)) not in IDS:
            continue
        headers = [wanted] if isinstance(wanted, str) else wanted
        missing = [header for header in headers if simplified(header) not in keys]
        if not missing and not isinstance(wanted, str):
            lists[name] = [keys.index(simplified(header)) for header in headers]
        elif missing and name not in file.columns:
            lack = f"has no column {missing[0]!r}, which the settings name for {name}."
            if missing != headers:
                raise UserError(f"it {lack}")
            file.warnings.append(f"It {lack}")
    return lists


def _levels(file: ParsedFile) -> list[list[int]]:
    """The columns of each level that the file has, down to the one at which bids are set."""
    at = {role: platforms.find(role, file.header.cells) for role in (*_NAMES, "campaign_id")}
    # A campaign keeps its number when it is renamed. A name is unique only within its account.
    campaign = [at["account"], at["campaign"]]
    if (number := at["campaign_id"]) is not None:
        if at["campaign"] is None or not _part(file, "hotel_id", number).is_rounded_id().any():
            campaign = [number]
        else:
            file.warnings.append("A spreadsheet has rounded its campaign ids, so names are used.")
    group = [at["ad_set"] if at["ad_group"] is None else at["ad_group"]]
    finest = [at["ad"]] if at["keyword"] is None else [at["keyword"], at["match_type"]]
    levels = (
        [place for place in level if place is not None] for level in (campaign, group, finest)
    )
    return [level for level in levels if level]


def _part(file: ParsedFile, name: str, at: int) -> TypedColumn:
    """One of an id's columns. Names stay as they are, since an upload must match them."""
    coded = file.cells[at]
    texts: Sequence[Any]
    if platforms.stands_for(file.header.cells[at], *_NAMES):
        texts = cells = [*map(_as_written, coded.cells())]
    elif file.header.places.get(name) == [at]:
        cells, texts = file.columns[name].cells, file.columns[name].values
    else:
        cells = [*map(words.tidy, coded.cells())]
        texts = [*map(words.identifier, cells)]
    values = [None if text in _NOT_APPLICABLE else text for text in texts]
    return TypedColumn(file.layout.fields[name], cells, values, coded.codes)


def _as_written(cell: Cell) -> Cell:
    """A campaign may be called NA, and a keyword may be 1.000."""
    return words.cleaned(cell) if isinstance(cell, str) else words.identifier(words.tidy(cell))


def _combined(parts: Sequence[TypedColumn]) -> TypedColumn:
    if len(parts) == 1:
        return parts[0]
    codes = np.zeros(len(parts[0].codes), np.int64)
    for part in parts:
        numbers = codes * len(part.cells) + part.codes
        _, firsts, codes = np.unique(numbers, return_index=True, return_inverse=True)
    by_part = [[part.values[code] or "" for code in part.codes[firsts]] for part in parts]
    texts: list[Cell] = [joined(cells) for cells in zip(*by_part, strict=True)]
    return replace(parts[0], cells=texts, values=[text or None for text in texts], codes=codes)
