"""From facts to the matrices that the models take. Nothing here sees a price."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from pricing_assets.algorithms.arrays import Floats, Integers, Singles
from pricing_assets.listings.recommender.facts import LABELS, NUMBERS, TOPIC_OF, TOPICS
from pricing_assets.listings.recommender.market import SURROUNDINGS
from pricing_assets.listings.recommender.terms import KINDS, Terms, terms_of

_KNOT_QUANTILES = (0.002, 0.2, 0.4, 0.6, 0.8, 0.95, 0.998)
_MOST_TERMS, _MOST_NETWORK_TERMS = 20_000, 1200  # of each kind, the commonest
_NETWORK_LEAST_HOSTS = 6
_EVENLY_SPREAD = ("east", "north", "availability", "review_scores", "title", "host_r", "host_a")
_COORDINATES = ("east", "north", "east_plus_north", "east_less_north")
# The ridge's priors: for each knot of a number's curve, and for a straight line through all of it.
_KNOT_PRIOR, _STRONG_KNOT_PRIOR, _LINE_PRIOR = 0.05, 0.15, 0.12
_STRONG = ("bedrooms", "bathrooms", "accommodates", "minimum_nights")
_LINES = ("bedrooms", "bathrooms", "accommodates", "beds", "from_centre", "wide_spacing")
_TREE_LABELS = [name for name in LABELS if name != "neighbourhood"]


class Design(NamedTuple):
    """One row per listing in each. `Encoder.topics` has the topic of every column."""

    ridge: sparse.csr_array
    trees: Singles
    dense: Singles
    terms: sparse.csr_array
    """`dense` and `terms` are the network's."""

    def take(self, rows: Integers) -> "Design":
        return Design(self.ridge[rows], self.trees[rows], self.dense[rows], self.terms[rows])


class Topics(NamedTuple):
    ridge: Integers
    trees: Integers
    dense: Integers
    terms: Integers


@dataclass(frozen=True)
class Encoder:
    """Plain data, so that it can be stored as JSON."""

    knots: dict[str, list[float]]
    """For each number that varies, where its curve may bend."""
    moments: dict[str, list[float]]
    """Its mean and standard deviation, after `_evened`."""
    often_missing: list[str]
    vocabulary: dict[str, list[str]]
    """Each kind's terms, commonest first."""
    network_terms: dict[str, int]
    """How many of them the network gets."""

    @classmethod
    def fit(cls, facts: pd.DataFrame, hosts: Integers) -> Self:
        knots, moments, vocabulary, network_terms = {}, {}, {}, {}
        for name in (*NUMBERS, *SURROUNDINGS):
            values = facts[name].dropna().to_numpy()
            if len(values) and values.min() < values.max():
                knots[name] = np.unique(np.quantile(values, _KNOT_QUANTILES)).tolist()
                evened = _evened(name, values)
                moments[name] = [float(evened.mean()), float(evened.std())]
        for name, terms in terms_of(facts):
            counts = _hosts_per_term(terms, hosts)
            vocabulary[name] = list(counts.index[counts >= KINDS[name].least_hosts][:_MOST_TERMS])
            common = int((counts >= _NETWORK_LEAST_HOSTS).sum()) if KINDS[name].network_scale else 0
            network_terms[name] = min(common, _MOST_NETWORK_TERMS)
        often_missing = [name for name in knots if facts[name].isna().mean() > 0.01]
        return cls(knots, moments, often_missing, vocabulary, network_terms)

    def encode(self, facts: pd.DataFrame) -> Design:
        numbers = facts[list(self.knots)].to_numpy(np.float32)
        standard = np.empty_like(numbers)
        for column, (name, (mean, deviation)) in enumerate(self.moments.items()):
            standard[:, column] = (_evened(name, facts[name].to_numpy()) - mean) / deviation
        standard = np.nan_to_num(standard.clip(-4, 4))
        has = {
            name: _matrix(terms, self._known[name], len(facts)) for name, terms in terms_of(facts)
        }
        lines = standard[:, np.isin(list(self.knots), _LINES)]
        ridge = [
            *(has[name] * kind.prior for name, kind in KINDS.items()),
            *(self._curve(name, facts[name].to_numpy()) for name in self._curved),
            sparse.csr_array(lines * _LINE_PRIOR),
        ]
        codes = [pd.Index(self.vocabulary[n]).get_indexer(pd.Index(facts[n])) for n in _TREE_LABELS]
        missing = facts[self.often_missing].isna().to_numpy()
        terms = [has[n][:, : self.network_terms[n]] * k.network_scale for n, k in KINDS.items()]
        return Design(
            ridge=sparse.csr_array(sparse.hstack(ridge, format="csr")),
            trees=np.column_stack([numbers, *codes]).astype(np.float32),
            dense=0.5 * np.hstack([standard, missing], dtype=np.float32),
            terms=sparse.csr_array(sparse.hstack(terms, format="csr")),
        )

    @cached_property
    def topics(self) -> Topics:
        def numbered(names: list[str]) -> Integers:
            return np.array([TOPICS.index(TOPIC_OF.get(n, "location")) for n in names], np.int64)

        kinds = [TOPICS.index(kind.topic) for kind in KINDS.values()]
        curves = [name for name in self._curved for _ in range(len(self.knots[name]) + 2)]
        lines = [name for name in self.knots if name in _LINES]
        of_terms = np.repeat(kinds, [len(self.vocabulary[name]) for name in KINDS])
        return Topics(
            ridge=np.concatenate([of_terms, numbered([*curves, *lines])]),
            trees=numbered([*self.knots, *_TREE_LABELS]),
            dense=numbered([*self.knots, *self.often_missing]),
            terms=np.repeat(kinds, [self.network_terms[name] for name in KINDS]),
        )

    def ridge_columns(self, kind: str) -> slice:
        earlier = list(KINDS)[: list(KINDS).index(kind)]
        start = sum(len(self.vocabulary[name]) for name in earlier)
        return slice(start, start + len(self.vocabulary[kind]))

    @cached_property
    def _known(self) -> dict[str, pa.Array]:
        return {name: pa.array(terms, pa.large_string()) for name, terms in self.vocabulary.items()}

    @property
    def _curved(self) -> list[str]:
        return [name for name in self.knots if name not in _COORDINATES]

    def _curve(self, name: str, values: Floats) -> sparse.csr_array:
        """Each value shared between its two knots. The last column stands for a missing value."""
        knots = self.knots[name]
        position = np.nan_to_num(np.interp(values, knots, range(len(knots))))
        position[np.isnan(values)] = len(knots) + 1
        left = position.astype(np.int32).clip(max=len(knots))
        shares = np.column_stack([1 + left - position, position - left]).astype(np.float32)
        shares *= _STRONG_KNOT_PRIOR if name in _STRONG else _KNOT_PRIOR
        columns = np.column_stack([left, left + 1])
        starts = 2 * np.arange(len(values) + 1, dtype=np.int32)
        shape = len(values), len(knots) + 2
        curve = sparse.csr_array((shares.ravel(), columns.ravel(), starts), shape=shape)
        curve.eliminate_zeros()
        return curve


def _evened(name: str, values: Floats) -> Floats:
    """Counts and distances have long tails, which a logarithm draws in."""
    return values if name.startswith(_EVENLY_SPREAD) else np.log1p(np.abs(values))


def _hosts_per_term(terms: Terms, hosts: Integers) -> pd.Series:
    """Most hosts first. A word that one host repeats in 300 titles counts once."""
    uses = pa.table({"term": terms.texts, "host": hosts[terms.rows]})
    counts = uses.group_by("term", use_threads=False).aggregate([("host", "count_distinct")])
    counts = counts.sort_by([("host_count_distinct", "descending"), ("term", "ascending")])
    return pd.Series(counts["host_count_distinct"].to_numpy(), counts["term"].to_pylist())


def _matrix(terms: Terms, known: pa.Array, n_rows: int) -> sparse.csr_array:
    """Which known terms each row has. Each counts for a little less in a row that has many."""
    columns = pc.index_in(terms.texts, known).fill_null(-1).to_numpy()
    found = columns >= 0
    places = terms.rows[found].astype(np.int32), columns[found]
    has = sparse.csr_array((np.ones(found.sum(), np.float32), places), shape=(n_rows, len(known)))
    counts = np.diff(has.indptr)
    has.data = np.repeat(counts, counts).astype(np.float32) ** -0.25
    return has
