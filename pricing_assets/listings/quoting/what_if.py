"""A stored listing or a new place, and what `--set column=value` makes of it."""

import csv
import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import pandas as pd

from pricing_assets.errors import UserError
from pricing_assets.inputs.layout import simplified
from pricing_assets.listings.comparables.search import comparables_for
from pricing_assets.listings.geography.areas import AREAS
from pricing_assets.listings.raw.layout import PLACES
from pricing_assets.listings.raw.places import place_from_text
from pricing_assets.listings.recommender import features
from pricing_assets.warehouse.reader import Reader

_NEEDED = ("latitude", "longitude", "room_type")
# A stored value that would contradict a changed one, or be read in its place, is dropped.
_OUTDATED_BY = {
    "latitude": AREAS,
    "longitude": AREAS,
    "neighbourhood": ("neighbourhood_group",),
    "room_type": ("property_type",),
    "bathrooms_text": ("bathrooms",),
}
_CALENDAR_MINIMUMS = ("minimum_minimum_nights", "maximum_minimum_nights", "minimum_nights_avg_ntm")


@dataclass
class Changes:
    values: dict[str, str] = field(default_factory=dict)
    """Columns as the user named them."""
    price: float | None = None
    """A price to judge. It never shapes the quote."""
    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    """These two are amenities."""

    @classmethod
    def parse(cls, assignments: Sequence[str]) -> Self:
        changes = cls()
        for assignment in assignments:
            name, equals, text = assignment.partition("=")
            if not equals:
                raise UserError(
                    f"--set takes column=value, such as bedrooms=2, not {assignment!r}."
                )
            if name.strip()[-1:] in ("+", "-"):  # amenities+=Pool
                name, text = name.strip()[:-1], name.strip()[-1] + text
                if PLACES.name_for(name) != "amenities":
                    raise UserError(f"Only amenities take += and -=. Write {name}=VALUE.")
            if simplified(name) == "price":
                changes.price = _price(text)
            elif PLACES.name_for(name) != "amenities":
                changes.values[name] = text
            elif text.lstrip().startswith(("+", "-")):
                changes._edit_amenities(text)
            else:
                changes.values[name] = json.dumps(amenities_in(text), ensure_ascii=False)
        return changes

    def _edit_amenities(self, text: str) -> None:
        """In "+Pool,Sauna,-TV", a sign holds until the next one."""
        edited = self.added
        for item in filter(None, map(str.strip, text.split(","))):
            edited = {"+": self.added, "-": self.removed}.get(item[0], edited)
            if not (amenity := item.lstrip("+- ")):
                raise UserError('Name the amenity after its sign, as in amenities="+Hot tub".')
            edited.append(amenity)


@dataclass(frozen=True)
class Cases:
    places: pd.DataFrame
    """One row with the columns of modelled_listings; or two, before and after.

    Where an edit of amenities needs a full list, both rows have one, and `stated_amenities`.
    """
    notes: list[str]
    """What was assumed, and what became of the amenities."""


def of_listing(tables: Reader, listing_id: str, changes: Changes) -> Cases:
    before = tables.frame("FROM current_listings WHERE listing_id = $id", id=listing_id)
    if before.empty:
        day = tables.value("SELECT max(snapshot_date) FROM current_listings")
        raise UserError(
            f"The {tables.partition} has no listing {listing_id!r} in its snapshot of {day}. "
            "price_recommendations has the ids."
        )
    if changes == Changes():
        return Cases(before, [])
    after = _with_values(before, changes.values)
    notes = _idle_values(tables, changes, before, after)
    if (changes.added or changes.removed) and after["amenities"].isna().all():
        return _from_usual_amenities(tables, before, after, changes, notes)
    return _with_amenities_edited(before, after, changes, notes)


def of_new_place(tables: Reader, changes: Changes) -> Cases:
    place = place_from_text(changes.values)
    if "room_type" not in map(PLACES.name_for, changes.values):
        known = [name for (name,) in tables.rows("SELECT DISTINCT room_type FROM cleaned_listings")]
        if place["room_type"].iloc[0] not in known:
            raise UserError(f"A place needs --room-type, one of: {', '.join(sorted(known))}.")
    notes = _idle_values(tables, changes, place[:0], place)
    if not (changes.added or changes.removed):
        return Cases(place, notes)
    if place["amenities"].isna().all():
        return _from_usual_amenities(tables, place, place, changes, notes)
    return _with_amenities_edited(place, place, changes, notes)


def unknown_names(tables: Reader, changes: Changes) -> list[str]:
    """Added amenities and a neighbourhood that no listing has, which are probably misspelt."""
    names = [("amenities", name) for name in changes.added] + [
        ("neighbourhood", text.strip())
        for name, text in changes.values.items()
        if PLACES.name_for(name) == "neighbourhood"
    ]
    return [
        name
        for column, name in names
        # The pattern lets any text stand for a letter that the file has escaped, as in \u2019.
        if not tables.value(
            f"SELECT bool_or({column} ILIKE $pattern) FROM modelled_listings",
            pattern=f"%{re.sub(r'[^ -~]', '%', name)}%",
        )
    ]


def amenities_in(text: str) -> list[str]:
    """From a JSON list, the braces of older files, or names between commas."""
    if text.lstrip().startswith("["):
        try:
            return [str(name) for name in json.loads(text)]
        except ValueError:
            pass  # a spreadsheet has cut it short, or it was typed without quotes
    cells = next(csv.reader([" ".join(text.strip("{}[] ").split())], skipinitialspace=True), [])
    return [name.strip() for name in cells if name.strip()]


def _price(text: str) -> float:
    """Read as any other sum of money is, so that "$1,250" will do."""
    anywhere = {"latitude": "1", "longitude": "1", "room_type": "any"}
    try:
        price = float(place_from_text(anywhere | {"cleaning_fee": text})["cleaning_fee"].iloc[0])
    except UserError:
        price = 0
    if not price > 0:
        raise UserError(f"price cannot be {text!r}. It takes a number above 0.")
    return price


def _with_values(listing: pd.DataFrame, values: dict[str, str]) -> pd.DataFrame:
    needed = {name: str(listing[name].iloc[0]) for name in _NEEDED}
    parsed = place_from_text(needed | values)
    names = [name for name in map(PLACES.name_for, values) if name]
    if "listing_id" in names:
        raise UserError("A listing's id cannot be set; --listing chooses the listing.")
    if "host_id" in names:
        raise UserError("A listing's host cannot be set. Quote it as a new place instead.")
    changed = {
        outdated: listing[outdated].mask(listing[outdated].notna())
        for name in names
        if not parsed[name].equals(listing[name])
        for outdated in _OUTDATED_BY.get(name, ())
    }
    if "minimum_nights" in names:
        stated = [name for name in _CALENDAR_MINIMUMS if listing[name].notna().all()]
        changed |= dict.fromkeys(stated, parsed["minimum_nights"])
    return listing.assign(**changed | {name: parsed[name] for name in names})


def _idle_values(
    tables: Reader, changes: Changes, before: pd.DataFrame, after: pd.DataFrame
) -> list[str]:
    """A note on each value that cannot move the market price. `before` may have no row."""
    notes = []
    for name in filter(None, map(PLACES.name_for, changes.values)):
        if name in _NEEDED and before.empty:
            continue
        if before[name].tolist() == after[name].tolist():
            notes.append(f"It has that {name} value already.")
        elif name not in (*features.COLUMNS, *_NEEDED):
            notes.append(f"{name} plays no part in the market price.")
        # Sizes are read from other columns and from titles too.
        elif name not in features.SIZES and not tables.value(
            f"SELECT count({name}) FROM modelled_listings"
        ):
            notes.append(f"No listing here states {name}, so it does not change the market price.")
    return notes


def _from_usual_amenities(
    tables: Reader, before: pd.DataFrame, after: pd.DataFrame, changes: Changes, notes: list[str]
) -> Cases:
    """Edit what most comparables offer. A place with nothing but a hot tub would be a poor one."""
    ids = comparables_for(tables, after)["comparable_id"].tolist()
    lists = tables.rows(
        "SELECT amenities FROM modelled_listings "
        "WHERE amenities IS NOT NULL AND list_contains($ids::VARCHAR[], listing_id)",
        ids=ids,
    )
    if not lists:
        raise UserError(
            f"The listings of the {tables.partition} name no amenities, so none can be priced. "
            "Inside Airbnb's detailed listings.csv.gz has them."
        )
    counts = Counter(name for (text,) in lists for name in set(amenities_in(text)))
    added = {name.casefold() for name in changes.added}
    usual = [n for n in sorted(counts) if 2 * counts[n] >= len(lists) and n.casefold() not in added]
    usual += [name for name in changes.removed if not _matches(name, usual)]
    text = json.dumps(usual, ensure_ascii=False)
    note = "Its other amenities are taken to be those that most of its comparables have."
    before, after = (place.assign(amenities=text) for place in (before, after))
    cases = _with_amenities_edited(before, after, changes, [*notes, note])
    return replace(cases, places=cases.places.assign(stated_amenities=None))


def _with_amenities_edited(
    before: pd.DataFrame, after: pd.DataFrame, changes: Changes, notes: list[str]
) -> Cases:
    if changes.added or changes.removed:
        names = amenities_in(after["amenities"].iloc[0])
        for unwanted in changes.removed:
            found = _matches(unwanted, names)
            names = [name for name in names if name not in found]
            notes.append(
                f"Removed: {', '.join(found)}." if found else f"It has no {unwanted!r} to remove."
            )
        for wanted in changes.added:
            if wanted.casefold() in map(str.casefold, names):
                notes.append(f"It already has {wanted!r}.")
            else:
                names.append(wanted)
                notes.append(f"Added: {wanted}.")
        if names != amenities_in(after["amenities"].iloc[0]):
            after = after.assign(amenities=json.dumps(names, ensure_ascii=False))
    places = pd.concat([before, after], ignore_index=True)
    if changes.removed and places["snapshot_date"].isna().all():
        # The model would give a thinly described new place the usual amenities, these included.
        places["lists_all_amenities"] = True
        places["stated_amenities"] = before["amenities"].iloc[0]
    return Cases(places, notes)


def _matches(wanted: str, names: list[str]) -> list[str]:
    """The amenity of that name, or else all that have those words, such as "Fast wifi" for wifi."""
    exact = [name for name in names if name.casefold() == wanted.casefold()]
    words = re.compile(rf"(?<!\w){re.escape(wanted)}(?!\w)", re.IGNORECASE)
    return exact or [name for name in names if words.search(name)]
