"""Effects on the price, in plain words."""

import numpy as np
import pandas as pd
from scipy import sparse

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.listings.recommender.facts import COLUMNS, TOPICS
from pricing_assets.listings.recommender.model import Recommender

NAMES = {
    "kind": "Kind of place",
    "size": "Size",
    "location": "Location",
    "stay": "Booking terms",
    "availability": "Availability",
    "reviews": "Reviews",
    "host": "Host",
    "fees": "Fees",
    "wording": "Wording",
    "amenities": "Amenities",
}
NOTHING_STANDS_OUT = "Nothing sets it apart from the city's average listing"

_MOST_REASONS = 4
_LEAST_EFFECT = 0.02
_TELLING = {"wording": "word", "amenities": "amenity"}  # topic: its kind of term
_LEAST_TERM_EFFECT = 0.015


def telling_terms(
    model: Recommender, matrix: sparse.csr_array, effects: Floats
) -> dict[str, list[str | None]]:
    """For wording and amenities, each row's term that pulls hardest the way the topic does."""
    coefficients = np.mean([fold.ridge.coefficients for fold in model.folds], axis=0)
    found = {}
    for topic, kind in _TELLING.items():
        columns, terms = model.encoder.ridge_columns(kind), model.encoder.vocabulary[kind]
        has = matrix[:, columns].tocoo()
        pull = has.data * coefficients[columns][has.col]
        way = np.sign(effects[has.row, TOPICS.index(topic)])
        # Amenities lower a price by their absence, and "kitchen -10%" would blame the kitchen.
        pull *= way.clip(min=0) if topic == "amenities" else way
        # Figures and fragments such as "2" or "w" explain nothing out of context.
        is_word = np.array([len(term) > 2 and term[0].isalpha() for term in terms], bool)
        strong = np.flatnonzero((pull > _LEAST_TERM_EFFECT) & is_word[has.col])
        ascending = strong[np.argsort(pull[strong], kind="stable")]
        best = dict(zip(has.row[ascending].tolist(), has.col[ascending].tolist(), strict=True))
        found[topic] = [terms[best[row]] if row in best else None for row in range(len(effects))]
    return found


def in_words(
    effects: Floats, facts: pd.DataFrame, terms: dict[str, list[str | None]], gaps: pd.DataFrame
) -> list[str]:
    """Such as "Location (Harlem) -12%; Size (2 bedrooms) +31%", the largest effect first."""
    details = _details(facts.assign(room_type=facts["room_type"].mask(gaps["room_type"])), terms)
    labels = []
    for topic in TOPICS:
        name, columns = NAMES[topic], [c for c in gaps.columns if COLUMNS[c] == topic]
        columns += ["name"] * (topic == "size")  # summary files state the size only in the title
        unstated = np.where(gaps[columns].any(axis=1), "as in similar listings", "").tolist()
        notes = [detail or other for detail, other in zip(details[topic], unstated, strict=True)]
        labels.append([f"{name} ({note})" if note else name for note in notes])
    largest = np.argsort(-np.abs(effects), axis=1, kind="stable")[:, :_MOST_REASONS]
    changes = np.expm1(np.take_along_axis(effects, largest, axis=1))
    return [
        "; ".join(
            f"{labels[topic][row]} {change:+.0%}"
            for topic, change in zip(topics, row_changes, strict=True)
            if abs(change) >= _LEAST_EFFECT
        )
        or NOTHING_STANDS_OUT
        for row, (topics, row_changes) in enumerate(
            zip(largest.tolist(), changes.tolist(), strict=True)
        )
    ]


def _details(facts: pd.DataFrame, terms: dict[str, list[str | None]]) -> dict[str, list[str]]:
    bedrooms = _counted(facts["bedrooms"], "bedroom").replace("0 bedrooms", "studio")
    guests = _counted(facts["accommodates"], "guest")
    details = {
        "kind": facts["room_type"],
        "size": (bedrooms + ", " + guests).fillna(bedrooms).fillna(guests),
        "location": facts["neighbourhood"],
        "stay": "at least " + _counted(facts["minimum_nights"], "night"),
        "availability": _counted(facts["availability_365"], "night") + " free",
        "reviews": _counted(facts["number_of_reviews"], "review"),
        "host": _counted(facts["calculated_host_listings_count"], "listing"),
        "fees": pd.Series(None, facts.index, dtype="str"),
        **{topic: '"' + pd.Series(found, dtype="str") + '"' for topic, found in terms.items()},
    }
    # A semicolon stands only between reasons.
    return {
        topic: texts.fillna("").str.replace(";", ",").tolist() for topic, texts in details.items()
    }


def _counted(numbers: pd.Series, noun: str) -> pd.Series:
    texts = {n: f"{n:g} {noun}{'' if n == 1 else 's'}" for n in numbers.dropna().unique()}
    return numbers.map(texts).astype("str")
