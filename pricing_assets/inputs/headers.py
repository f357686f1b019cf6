"""Finding the header among a file's first rows, and from it the kind of file."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

from pricing_assets.errors import UserError
from pricing_assets.inputs.layout import CURRENCY_SUFFIX, Layout, header_key, simplified
from pricing_assets.inputs.options import Options, toml_heading, toml_text

HEADER_ROWS = 50
"""How far down a file the header may be."""

_DATE_OR_ADDRESS = re.compile(r"\d[-/. ]\w+[-/., ]+\d|\w@\w|\d, \d{4}|^\W*\d[\d\W]{4,}$")
_ROW_COUNTER = re.compile(r"|index(?:level\d)?|unnamed\d+|row(?:id|number)?")
_OR_RESERVATIONS = (
    "\n# For reservations, name check_in, check_out, unit, status and revenue instead."
)
# Words in the header that most likely stands for a missing column. They only shape the message.
_LIKELY = {
    "price": "price|rate.*native|rate|adr",
    "latitude": "lat",
    "longitude": "lon|lng",
    "date": "date|day",
    "hotel_id": "hotel|property|id$|name",
    "n_clickouts": "clic|cliq|klick|interactions",
    "n_bookings": "book|purchase|order|conv",
    "is_available": "avail|status",
}


@dataclass(frozen=True)
class Header:
    layout: Layout
    index: int
    """How many rows stand above it."""
    cells: Sequence[str]
    places: dict[str, list[int]]
    """Where each known column stands."""
    fit: int = 0
    """How well the row fits the layout, to compare with other rows and layouts."""
    title: Sequence[str] = ()
    """The lines above it."""

    @property
    def missing(self) -> list[tuple[str, ...]]:
        return [group for group in self.layout.needed if not self.places.keys() & group]

    @property
    def _others(self) -> dict[int, str]:
        known = {position for places in self.places.values() for position in places}
        return {at: cell for at, cell in enumerate(self.cells) if at not in known}

    @property
    def unknown(self) -> dict[int, str]:
        """The other columns by position, without one that only numbers the rows."""
        others = self._others.items()
        return {at: cell for at, cell in others if not _ROW_COUNTER.fullmatch(simplified(cell))}

    @property
    def ignored(self) -> list[str]:
        return [cell for cell in self._others.values() if cell]

    @property
    def positions(self) -> list[int]:
        """Of the columns to read."""
        known = [places[0] for places in self.places.values()]
        return [*known, *self.unknown] if self.layout.reads_unknown_columns else known

    def check(self, folder: str) -> None:
        """Refuse a header that lacks a needed column, or has a known one twice."""
        if self.missing:
            raise UserError(self.lacking(folder, self.missing))
        for name, (first, *others) in self.places.items():
            if others:
                raise UserError(
                    f"columns {first + 1} and {others[0] + 1} are both {name}. Remove one."
                )

    def lacking(self, folder: str, missing: Sequence[Sequence[str]]) -> str:
        if not any(self.cells):
            return "it is empty, or has no header in its first rows."
        if not "".join(self.cells).replace("\t", "").isprintable() and not self.places:
            return (
                "it is not a table of text. If it is packed, Parquet or a workbook, give it the "
                "ending .gz, .zip, .parquet or .xlsx."
            )
        if len(self.places) < 2 and any(map(_DATE_OR_ADDRESS.search, self.cells)):
            return "it has no header row."  # and its cells, which may name people, are not shown
        fields = self.layout.fields
        names = [fields[name].label for group in missing for name in group]
        setting = [f"{fields[n].label} = {toml_text(self._likely(n))}" for n, *_ in missing]
        heading = toml_heading(self.layout.section, folder, "columns")
        lacks_most = len(missing) > 1
        return (
            f"no column {' or '.join(names)} was found, which {self.layout.kind} files need.\n"
            f"Headers found: {_listed(self.cells)}.\n"
            f"Ignored as unknown: {_listed(self.ignored)}.\n"
            "If the file has its own header for that, name it in pricing.toml, for example:\n"
            + "\n".join([heading, *setting])
            + (_OR_RESERVATIONS if self.layout.kind == "listings" and lacks_most else "")
        )

    def _likely(self, name: str) -> str:
        patterns = _LIKELY.get(name, name).split("|")
        found = (h for p in patterns for h in self.ignored if re.search(p, simplified(h)))
        return next(found, "its header")


def _listed(cells: Sequence[str]) -> str:
    return ", ".join(repr(cell[:80]) for cell in cells[:500] if cell) or "none"


@dataclass(frozen=True)
class HeaderSearch:
    layouts: Sequence[Layout]
    """Of those that fit equally well, the first is taken."""
    options: Options
    file_name: str

    def among(self, rows: Iterable[Sequence[str]]) -> Header:
        """The row that names the most known columns, as the layout that it fits best."""
        best = Header(self.layouts[0], 0, [], {}, fit=-1)
        lines = []
        for index, row in enumerate(rows):
            cells = [cell.strip(" \t\ufeff\xa0") for cell in row]
            lines.append(", ".join(filter(None, cells)))
            headers = [self._as(layout, index, cells) for layout in self.layouts]
            best = max([best, *headers], key=lambda h: (h.fit, h.fit or len(h.cells)))
            if not best.missing and len(best.places) > 1:
                break
        return replace(best, title=lines[: best.index])

    def is_named_for(self, layout: Layout) -> bool:
        return PurePath(self.file_name).name.lower().startswith(layout.kind)

    def _as(self, layout: Layout, index: int, cells: Sequence[str]) -> Header:
        places = self._places(layout, cells)
        header = Header(layout, index, cells, places)
        name = PurePath(self.file_name).name.lower()
        mapped = [key for key in self.options.columns if layout.name_for(key) in places]
        is_doubtful = header.unknown and not any(
            re.search(layout.telltale, text.lower()) for text in (name, *cells, *mapped)
        )
        # Having all that a kind needs counts for it, and so does the file's name.
        fit = len(places) - 1 if is_doubtful else len(places)
        fit += 0 if header.missing or is_doubtful else len(layout.needed)
        fit += 2 if places and self.is_named_for(layout) else 0
        fit -= len(header.missing) == len(layout.needed)  # it has none of what it needs
        return Header(layout, index, cells, places, max(fit, 0))

    def _places(self, layout: Layout, cells: Sequence[str]) -> dict[str, list[int]]:
        by_header: dict[str, list[int]] = {}
        for position, cell in enumerate(cells):
            by_header.setdefault(simplified(cell) or cell, []).append(position)
        # A mapped header comes first, but files with the usual headers still load beside it.
        places = {
            name: by_header.pop(key)
            for known, header in self.options.columns.items()
            if isinstance(header, str)
            and (name := layout.name_for(known))
            and (key := simplified(header) or header) in by_header
        }
        for cell in filter(CURRENCY_SUFFIX.search, cells):
            if found := by_header.get(simplified(cell)):
                by_header.setdefault(header_key(cell), found)
        for key, name in layout.names_by_header.items():
            if key in by_header:
                places.setdefault(name, by_header[key])
        return {name: places[name] for name in layout.fields if name in places}
