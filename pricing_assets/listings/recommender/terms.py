"""The words of titles and descriptions."""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pricing_assets.algorithms.arrays import Integers

_TITLE_STEM_LETTERS, _DESCRIPTION_STEM_LETTERS = 4, 6


class Terms(NamedTuple):
    """Row `rows[i]` has the term `texts[i]`."""

    rows: Integers
    texts: pa.Array

    def stems(self, letters: int) -> Self:
        return self._replace(texts=pc.utf8_slice_codeunits(self.texts, 0, letters))

    def pairs(self) -> Self:
        first = np.flatnonzero(self.rows[1:] == self.rows[:-1])
        words = self.texts.take(first), self.texts.take(first + 1)
        texts = pc.binary_join_element_wise(*words, pa.scalar(" ", self.texts.type))
        return self._replace(rows=self.rows[first], texts=texts)

    def joined(self, other: Self) -> Self:
        texts = pa.concat_arrays([self.texts, other.texts])
        return self._replace(rows=np.append(self.rows, other.rows), texts=texts)

    def hosts_per_term(self, hosts: Integers) -> pd.Series:
        """Most hosts first. A word that one host repeats in 300 titles counts once."""
        uses = pa.table({"term": self.texts, "host": hosts[self.rows]})
        counts = uses.group_by("term", use_threads=False).aggregate([("host", "count_distinct")])
        counts = counts.sort_by([("host_count_distinct", "descending"), ("term", "ascending")])
        return pd.Series(counts["host_count_distinct"].to_numpy(), counts["term"].to_pylist())

    def among(self, known: list[str]) -> tuple[Integers, Integers]:
        """The rows, and the positions in `known` of their terms. A repeated term counts once."""
        found = pc.index_in(self.texts, pa.array(known, self.texts.type)).fill_null(-1).to_numpy()
        cells = np.sort((self.rows * len(known) + found)[found >= 0])
        return np.divmod(cells[np.diff(cells, prepend=-1) > 0], max(len(known), 1))


def wording_of(features: pd.DataFrame) -> dict[str, Terms]:
    words = split(features["name"], r"[^\pL\pN]+")
    # Letters only: a number in a description is often the rent.
    described = split(features["description"], r"\PL+")
    return {
        "word": words,
        "stem": words.stems(_TITLE_STEM_LETTERS),
        "word_pair": words.pairs(),
        "description": described.stems(_DESCRIPTION_STEM_LETTERS),
    }


def split(texts: pd.Series, separator: str) -> Terms:
    whole = pa.chunked_array(pa.array(texts, pa.large_string())).combine_chunks()
    lists = pc.split_pattern_regex(whole, separator)
    parts = pc.list_flatten(lists)
    kept = np.flatnonzero(pc.binary_length(parts).to_numpy())
    return Terms(pc.list_parent_indices(lists).to_numpy()[kept], parts.take(kept))
