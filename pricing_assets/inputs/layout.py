"""The columns that a kind of file has, and finding them in a file's first rows."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from typing import Literal

from pricing_assets.errors import UserError
from pricing_assets.inputs.options import Options
from pricing_assets.warehouse.schema import Column

Kind = Literal["id", "text", "boolean", "date", "number", "count", "amount", "percent"]

HEADER_ROWS = 50
"""How far down a file the header may be."""

_KINDS: dict[str, Kind] = {
    "VARCHAR": "text",
    "BOOLEAN": "boolean",
    "DATE": "date",
    "DOUBLE": "number",
    "BIGINT": "count",
}


@dataclass(frozen=True)
class Field:
    column: Column
    kind: Kind
    headers: tuple[str, ...]
    """The headers that it goes by, the preferred one first."""
    is_needed: bool


@dataclass(frozen=True)
class Layout:
    kind: str
    section: str
    """Where its settings stand in pricing.toml: `cities` or `markets`."""
    fields: Mapping[str, Field]
    max_rows: int

    def name_for(self, header: str) -> str | None:
        """The known column that goes by this header."""
        wanted = simplified(header)
        names = (n for n, f in self.fields.items() if wanted in map(simplified, f.headers))
        return next(names, None)


def check_mapping(columns: dict[str, str], layouts: Sequence[Layout]) -> dict[str, str]:
    """Validate the `columns` setting."""
    for name in columns:
        if not any(layout.name_for(name) for layout in layouts):
            raise ValueError(unknown_column(name, layouts))
    return columns


def unknown_column(name: str, layouts: Sequence[Layout]) -> str:
    known = [known for layout in layouts for known in layout.fields]
    hint = "".join(f"; did you mean {near}?" for near in get_close_matches(name, known, n=1))
    return f"{name!r} is not a known column{hint or '.'}"


def fields_for(
    columns: Iterable[Column],
    needed: Sequence[str],
    headers: Mapping[str, tuple[str, ...]],
    kinds: Mapping[str, Kind],
) -> dict[str, Field]:
    """Fields for a table's columns; `headers` and `kinds` hold only the exceptions."""
    return {
        column.name: Field(
            column,
            kinds.get(column.name, "id" if column.name.endswith("_id") else _KINDS[column.type]),
            headers.get(column.name, (column.name,)),
            column.name in needed,
        )
        for column in columns
    }


def simplified(text: str) -> str:
    """Letters and digits only, so that `Host ID`, ` host_id ` and `hostId` are one name."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold())


_simplified_name = cache(simplified)


@dataclass(frozen=True)
class Header:
    layout: Layout
    index: int
    """How many rows stand above it."""
    cells: Sequence[str]
    positions: dict[str, list[int]]
    """Where each known column stands."""

    @property
    def missing(self) -> list[str]:
        fields = self.layout.fields
        return [name for name in fields if fields[name].is_needed and name not in self.positions]

    @property
    def n_known(self) -> int:
        return len(self.positions)

    def checked_positions(self) -> dict[str, int]:
        """Each known column's position, or a refusal if the header will not do."""
        if self.missing:
            wanted = [self.layout.fields[name].headers[0] for name in self.missing]
            found = ", ".join(repr(cell.strip()[:40]) for cell in self.cells[:20])
            raise UserError(
                f"no column {' or '.join(wanted)} was found among {found or 'its cells'}"
                f"{' ...' * (len(self.cells) > 20)}. If it has another header, set "
                f'{wanted[0]} = "that header" under [{self.layout.section}.<name>.columns].'
            )
        for name, (first, *others) in self.positions.items():
            if others:
                raise UserError(
                    f"columns {first + 1} and {others[0] + 1} are both {name}. Remove one."
                )
        return {name: places[0] for name, places in self.positions.items()}


def find_header(
    rows: Iterable[Sequence[str]], layouts: Sequence[Layout], options: Options
) -> Header:
    """The row that names the most known columns, as the layout that it fits best."""
    best = None
    for index, cells in enumerate(rows):
        for layout in layouts:
            header = Header(layout, index, cells, _positions(cells, layout, options))
            if best is None or header.n_known > best.n_known:
                best = header
        if best and not best.missing and best.n_known > 1:
            break
    return best or Header(layouts[0], 0, [], {})


def _positions(cells: Sequence[str], layout: Layout, options: Options) -> dict[str, list[int]]:
    places: dict[str, list[int]] = {}
    for position, cell in enumerate(cells):
        places.setdefault(simplified(cell) or cell.strip(), []).append(position)
    # A mapped header comes first, but files with the usual headers still load beside it.
    mapped = {
        name: places.pop(key)
        for known, header in options.columns.items()
        if (name := layout.name_for(known)) and (key := simplified(header) or header) in places
    }
    usual = {
        name: places[key]
        for name, field in layout.fields.items()
        for header in reversed(field.headers)
        if (key := _simplified_name(header)) in places
    }
    return usual | mapped
