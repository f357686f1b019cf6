"""The reasons that a price can have, and their words."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.listings.recommender.features import SHORTEST_STAYS

NOTHING_STANDS_OUT = "Nothing sets it apart from a usual listing of the city"

_MOST_REASONS = 5
_LEAST_EFFECT = 0.02


class Reason(NamedTuple):
    name: str
    feature: str
    """A place that does not state this has no such reason."""
    describe: Callable[[Any, Any], str]
    """From the place's value of the feature, and the usual one."""
    also_changed: tuple[str, ...] = ()
    quoted: str | None = None
    """The feature that the reason quotes, if it is another."""
    topic: str | None = None
    """If given, this whole topic is made average, and not only the feature."""


def _counted(noun: str, start: str = "") -> Callable[[float, float], str]:
    def describe(own: float, usual: float) -> str:
        if noun == "bedroom" and own == 0:
            return f"Studio rather than {usual:g} bedroom{'s' * (usual != 1)}"
        return f"{start}{own:g} {noun}{'s' * (own != 1)} rather than {usual:g}"

    return describe


def _whole(name: str, feature: str, topic: str) -> Reason:
    return Reason(name, feature, lambda *_: name, topic=topic)


def _instead(own: str, usual: str) -> str:
    return f"{own[:1].upper()}{own[1:]} rather than {usual.lower()}"


def _rated(own: float, usual: float) -> str:
    if np.isnan(own):
        return f"No rating yet, rather than the usual {usual:.3g}"
    return f"Rated {own:.3g} rather than {usual:.3g}"


def _last_reviewed(own: float, usual: float) -> str:
    if own > usual:
        return "Reviewed more recently than usual"
    return f"No review since {np.datetime64(int(own), 'D').item():%B %Y}"


EVEN_IF_UNSTATED = ("neighbourhood", "review_scores_rating")
REASONS = (
    Reason("Room type", "room_type", _instead),
    Reason("Property type", "property_type", _instead),
    Reason(
        "Location",
        "neighbourhood",
        lambda area, _: f"Location in {area}" if isinstance(area, str) else "Location",
        topic="location",
    ),
    Reason("Bedrooms", "bedrooms", _counted("bedroom")),
    Reason("Guests", "accommodates", _counted("guest", "Room for ")),
    Reason("Bathrooms", "bathrooms", _counted("bathroom")),
    Reason("Beds", "beds", _counted("bed")),
    Reason("Floor area", "square_feet", lambda own, usual: f"{own:.0f} sq ft, not {usual:.0f}"),
    Reason(
        "Own or shared bathroom",
        "has_own_bathroom",
        lambda own, _: f"{'Private' if own else 'Shared'} bathroom",
    ),
    Reason(
        "Minimum stay",
        "minimum_nights",
        _counted("night", "Minimum stay of "),
        also_changed=(*SHORTEST_STAYS, "stay_level", "is_monthly"),
        quoted="shortest_stay",
    ),
    Reason("Rating", "review_scores_rating", _rated),
    Reason("Last review", "last_review", _last_reviewed),
    Reason("Superhost", "host_is_superhost", lambda own, _: "Superhost" if own else "No superhost"),
    _whole("Wording of the listing", "title_length", "wording"),
    _whole("Type of host", "calculated_host_listings_count", "host"),
    _whole("Level of fees", "cleaning_fee", "fees"),
)


def amenity_reason(label: str) -> Reason:
    lacking = f"No {label if label[:2].isupper() else label.lower()}"
    return Reason(label, label, lambda has, _: label if has else lacking)


def in_words(
    reasons: list[Reason],
    effects: Floats,
    own_values: list[np.ndarray],
    other_values: list[np.ndarray],
) -> list[str]:
    """Such as "2 bedrooms rather than 1: +31%; Location in Harlem: -12%"."""
    changes = np.expm1(np.nan_to_num(effects))
    largest = np.argsort(-np.abs(changes), axis=1, kind="stable")[:, :_MOST_REASONS]
    changes = np.take_along_axis(changes, largest, axis=1)
    texts = np.full(changes.shape, "", object)
    for column, reason in enumerate(reasons):
        rows, ranks = np.nonzero((largest == column) & (np.abs(changes) >= _LEAST_EFFECT))
        labels = _labels(reason, own_values[column][rows], other_values[column][rows])
        percents, which = np.unique(np.rint(100 * changes[rows, ranks]), return_inverse=True)
        texts[rows, ranks] = labels + np.array([f": {p:+.0f}%" for p in percents], object)[which]
    return ["; ".join(filter(None, row)) or NOTHING_STANDS_OUT for row in texts.tolist()]


def _labels(reason: Reason, own: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Each distinct pair of values is worded once."""
    codes = [pd.factorize(values, use_na_sentinel=False)[0] for values in (own, other)]
    _, firsts, which = np.unique(codes[0] * len(own) + codes[1], True, True)
    distinct = map(reason.describe, own[firsts].tolist(), other[firsts].tolist())
    # A semicolon stands only between reasons.
    return np.array([label.replace(";", ",") for label in distinct], object)[which]
