"""The settings that settle what a file leaves open. Cities and markets have the same ones."""

import codecs
import json
import re
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

DateOrder = Literal["day-first", "month-first", "year-first"]
DecimalMark = Literal[".", ","]

READER_VERSION = 3
"""Raise it when the same file would now give other rows, so that loaded files are read again."""


class Options(BaseModel):
    model_config = ConfigDict(defer_build=True)

    columns: dict[str, str | list[str]] = Field(
        default={},
        description=(
            'Your own headers for known columns, such as `price = "price_per_night"`. A market\'s '
            'id may be several: `advertiser_id = ["Ad group", "Keyword"]`.'
        ),
    )
    date_order: DateOrder | None = Field(
        default=None,
        description="How to read a date like 01/08/2023. By default the file has to show it.",
    )
    decimal_mark: DecimalMark | None = Field(
        default=None,
        description="How to read a number like 1.250 or 1,250. By default the file has to show it.",
    )
    encoding: str | None = Field(
        default=None,
        description=(
            "The code page of text that is not UTF-8 or UTF-16, such as cp1250 or cp1251. "
            "By default such text is taken to be Western European."
        ),
    )
    sheet: str | None = Field(
        default=None,
        description="The sheet, or the file in a zip, to read where several have the columns.",
    )

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        try:
            "a".encode(name or "utf-8")
        except LookupError:
            raise ValueError(f"{name!r} is not the name of an encoding") from None
        return name and codecs.lookup(name).name

    @property
    def read_with(self) -> str:
        """Changes when a file that is already loaded might be read differently."""
        return f"{READER_VERSION} {self.model_dump_json(exclude_defaults=True)}"


def toml_heading(*keys: str) -> str:
    """A heading to paste into pricing.toml, such as `[cities."st. paul"]`."""
    return f"[{'.'.join(k if re.fullmatch('[A-Za-z0-9_-]+', k) else toml_text(k) for k in keys)}]"


def toml_text(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
