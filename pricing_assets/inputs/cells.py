"""A file's table as text, whatever format it came in."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pricing_assets.inputs.layout import Header


@dataclass(frozen=True)
class Coded:
    """A column as its distinct texts and each row's place among them.

    Values repeat so much that parsing each distinct one once costs next to nothing a row.
    """

    texts: list[str]
    codes: NDArray[np.int32]

    @classmethod
    def of(cls, cells: pa.ChunkedArray, to_text: Callable[[object], str] | None = None) -> Self:
        coded = cells.dictionary_encode(null_encoding="encode").combine_chunks()
        values = coded.dictionary.to_pylist()
        return cls(list(map(to_text, values)) if to_text else values, coded.indices.to_numpy())

    @classmethod
    def of_texts(cls, texts: Sequence[str]) -> Self:
        return cls.of(pa.chunked_array([texts], pa.string()))


@dataclass(frozen=True)
class Cells:
    """The known columns of the rows that are not blank."""

    columns: dict[str, Coded]
    row_numbers: NDArray[np.int32]
    malformed: dict[int, str] = field(default_factory=dict)
    """By row number, what is wrong with rows whose cells cannot be told apart. They are empty."""
    warnings: Sequence[str] = ()


@dataclass(frozen=True)
class Part:
    """One table that a file holds: the file itself, a sheet, or a member of an archive."""

    name: str
    header: Header
    read: Callable[[], Cells]
