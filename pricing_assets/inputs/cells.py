"""A file's table before it is typed, whatever format it came in."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date, time, timedelta
from decimal import Decimal
from typing import Any, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pricing_assets.inputs.headers import Header

Cell = str | bytes | float | Decimal | date | time | timedelta | None
"""Text, or a value that a workbook or Parquet file has typed already."""
Codes = NDArray[np.integer[Any]]


@dataclass(frozen=True)
class DictionaryColumn:
    """A dictionary-encoded column: its distinct cells, and each row's place among them.

    Values repeat so much that a row takes a byte or two, and each is parsed only once.
    """

    distinct: pa.Array | list[Cell]
    codes: Codes

    @classmethod
    def of(cls, cells: Sequence[Cell]) -> Self:
        places: dict[Cell, int] = {}
        codes = [places.setdefault(cell, len(places)) for cell in cells]
        return cls(list(places), np.array(codes, np.int32))

    @classmethod
    def of_array(cls, cells: pa.Array) -> Self:
        coded = cells.dictionary_encode(null_encoding="encode")
        distinct = coded.dictionary
        if pa.types.is_string(distinct.type):  # so that all blocks together may pass 2 GB
            distinct = distinct.cast(pa.large_string())
        narrowest = pa.from_numpy_dtype(np.min_scalar_type(len(distinct)))
        return cls(distinct, coded.indices.cast(narrowest).to_numpy())

    @classmethod
    def joined(cls, blocks: Sequence["DictionaryColumn"]) -> Self:
        """One column from the blocks in which it was read."""
        if not blocks:
            return cls.of([])
        whole = cls.of_array(pa.concat_arrays([block.distinct for block in blocks]))
        ends = np.cumsum([len(block.distinct) for block in blocks])
        recodings = zip(np.split(whole.codes, ends[:-1]), blocks, strict=True)
        codes, start = np.empty(sum(len(block.codes) for block in blocks), whole.codes.dtype), 0
        for recoding, block in recodings:
            codes[start : start + len(block.codes)] = recoding[block.codes]
            start += len(block.codes)
        return cls(whole.distinct, codes)

    def cells(self, limit: int | None = None) -> list[Cell]:
        first = self.distinct[:limit]
        return first if isinstance(first, list) else list(first.to_pylist())


@dataclass(frozen=True)
class Cells:
    """The rows that are not blank."""

    columns: dict[int, DictionaryColumn]
    """By position in the header."""
    row_numbers: NDArray[np.int32]
    malformed: dict[int, int] = field(default_factory=dict)
    """By row number, the widths of rows whose cells cannot be told apart. They are empty."""
    warnings: Sequence[str] = ()
    open_position: int | None = None
    """The column in which the text ends, if no line end follows its last row."""


@dataclass(frozen=True)
class Part:
    """One table that a file holds: the file itself, a sheet, or a member of an archive."""

    name: str
    header: Header
    read: Callable[[], Cells]
    warnings: Sequence[str] = ()
