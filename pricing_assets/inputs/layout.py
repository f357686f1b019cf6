"""The columns that a kind of file has."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from typing import Literal, TypeVar

from pricing_assets.inputs.limits import MAX_BYTES
from pricing_assets.inputs.synonyms import headers_of
from pricing_assets.warehouse.schema import Column

Columns = TypeVar("Columns", bound=Mapping[str, str | list[str]])
Kind = Literal["id", "text", "boolean", "date", "number", "count", "price", "money", "percent"]

CURRENCY = Column("currency", "VARCHAR", "Read only to tell the currency; never stored.")

# Reasons for rejecting a row of any kind of file.
DUPLICATE, CONFLICT, TOTALS = "duplicate row", "conflicting duplicate", "row of totals"

CURRENCY_SUFFIX = re.compile(r"[(\[（](?:in )?([A-Z]{3}|[A-Z]{0,2}[$£¥₠-₿])[)\]）]\s*$")
"""As in "Amount spent (AUD)"."""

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
    is_private: bool = False
    """Whether a guest's name could have slipped into a cell, so that no message may quote one."""

    @property
    def label(self) -> str:
        """What messages call it."""
        return self.headers[0].removesuffix("_cleansed")


@dataclass(frozen=True)
class Layout:
    kind: str
    section: str
    """Where its settings stand in pricing.toml: `cities` or `markets`."""
    fields: Mapping[str, Field]
    needed: tuple[tuple[str, ...], ...]
    """A file must have one column of each group."""
    max_rows: int
    max_bytes: int = MAX_BYTES
    """Unpacked."""
    telltale: str = ""
    """For a kind that needs so little that other files would pass for it: a pattern that the
    file's name or a header must match if the file has unknown columns."""
    reads_unknown_columns: bool = False
    usual_sheets: tuple[str, ...] = ()
    """Which sheet to read, if several have its columns and no setting says."""

    def is_needed(self, name: str) -> bool:
        return any(name in group for group in self.needed)

    def name_for(self, header: str) -> str | None:
        """The known column that goes by this header."""
        return self.names_by_header.get(simplified(header))

    @cached_property
    def names_by_header(self) -> dict[str, str]:
        """By simplified header, with each column's headers in order of preference."""
        return {simplified(h): name for name, field in self.fields.items() for h in field.headers}


def fields_for(columns: Iterable[Column], **kinds: Kind) -> dict[str, Field]:
    """Fields for a table's columns. `kinds` holds only those that the type does not show."""
    return {
        column.name: Field(
            column,
            kinds.get(column.name, "id" if column.name.endswith("_id") else _KINDS[column.type]),
            headers_of(column.name),
        )
        for column in columns
    }


def check_mapping(columns: Columns, layouts: Sequence[Layout]) -> Columns:
    """Validate the `columns` setting."""
    for name, header in columns.items():
        fitting = [layout for layout in layouts if layout.name_for(name)]
        if not fitting:
            raise ValueError(unknown_column(name, layouts))
        is_id = any(
            layout.reads_unknown_columns and layout.fields[known].kind == "id"
            for layout in fitting
            if (known := layout.name_for(name))
        )
        if not isinstance(header, str) and not is_id:
            raise ValueError(f"{name} is one column. Only a market's ids may be several.")
    return columns


def unknown_column(name: str, layouts: Sequence[Layout]) -> str:
    known = [known for layout in layouts for known in layout.fields]
    hint = "".join(f"; did you mean {near}?" for near in get_close_matches(name, known, n=1))
    return f"{name!r} is not a known column{hint or '.'}"


def simplified(text: str) -> str:
    """Letters and digits only, so that `Host ID`, ` host_id ` and `hostId` are one name."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold())


def header_key(header: str) -> str:
    """What tells headers apart, which a currency in brackets does not."""
    return simplified(CURRENCY_SUFFIX.sub("", header))
