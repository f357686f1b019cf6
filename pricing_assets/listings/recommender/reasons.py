"""Why a place has its price. Each reason is a what-if: the price as it is, against the price with
that one thing as in a usual listing of its room type, or without that one amenity."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.listings.lets import MONTHLY_NIGHTS
from pricing_assets.listings.recommender.blend import Blend, Inputs
from pricing_assets.listings.recommender.encoder import (
    LABELS,
    NUMBERS,
    Encoded,
    Encoder,
    Values,
)
from pricing_assets.listings.recommender.features import SHORTEST_STAYS, TOPICS

NOTHING_STANDS_OUT = "Nothing sets it apart from a usual listing of the city"

_MOST_REASONS = 5
_LEAST_EFFECT = 0.02
_WORTH_TRYING = 0.015  # a what-if that moves the ridge's log price by less is no reason


class Reason(NamedTuple):
    name: str
    feature: str
    """A place that does not state this has no such reason."""
    describe: Callable[[Any, Any], str]
    """From the place's value of the feature, and the usual one."""
    also_changed: tuple[str, ...] = ()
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


_EVEN_IF_UNSTATED = ("neighbourhood", "review_scores_rating")
_REASONS = (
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
    ),
    Reason("Rating", "review_scores_rating", _rated),
    Reason("Last review", "last_review", _last_reviewed),
    Reason("Superhost", "host_is_superhost", lambda own, _: "Superhost" if own else "No superhost"),
    _whole("Wording of the listing", "title_length", "wording"),
    _whole("Type of host", "calculated_host_listings_count", "host"),
    _whole("Level of fees", "cleaning_fee", "fees"),
)


def usual_listings(encoder: Encoder, stated: Values) -> Values:
    """For each room type, and last for the city: median numbers and the commonest labels.

    Stays are those of nightly lets, where the room type has any.
    """
    table = pd.DataFrame({name: stated[name] for name in (*NUMBERS, *encoder.main_amenities)})
    codes = range(len(encoder.vocabulary["room_type"]))
    groups = [stated["room_type"] == code for code in codes] + [np.ones(len(table), bool)]
    rows = []
    for own in groups:
        usual = table[own].astype(float).quantile(0.5, interpolation="lower")
        nightly = table["minimum_nights"][own & (table["minimum_nights"] < MONTHLY_NIGHTS)]
        stay = nightly.quantile(0.5, "lower") if len(nightly) else usual["minimum_nights"]
        usual[usual[list(SHORTEST_STAYS)].dropna().index] = stay
        usual["is_monthly"] = float(stay >= MONTHLY_NIGHTS)
        rows.append(usual)
    found = {str(name): values.to_numpy() for name, values in pd.DataFrame(rows).items()}
    for name in LABELS:
        found[name] = np.array([np.bincount(stated[name][own] + 1).argmax() - 1 for own in groups])
    levels = pd.Index(encoder.vocabulary["stay_level"], float)
    found["stay_level"] = levels.get_indexer(pd.Index(found["minimum_nights"].round()))
    # Every room type is compared with the city's commonest.
    return found | {"room_type": np.full(len(groups), found["room_type"][-1])}


def explain(
    blend: Blend,
    usual: Values,
    features: pd.DataFrame,
    encoded: Encoded,
    inputs: Inputs,
    log_prices: Floats,
) -> pd.DataFrame:
    """`reasons`, largest first, and a column `effect_of_<name>` for each, in log price.

    `features` are what the places state. The other arguments have a row for each of their copies.
    """
    n_places, n_copies = len(features), len(log_prices) // len(features)
    reasons, effects, own_values, other_values = [], [], [], []
    for what_if in _what_ifs(blend.ridge.encoder, usual, features, encoded.stated):
        if what_if.reason.topic:
            changed = _with_average(what_if.reason.topic, usual, inputs)
        else:
            values = {name: own.repeat(n_copies) for name, own in what_if.values.items()}
            changed = _with_values(values, blend, encoded, inputs)
        by_ridge = (inputs.effects - changed.effects).sum(axis=2).reshape(n_places, -1).mean(axis=1)
        is_tried = what_if.applies & (np.abs(by_ridge) >= _WORTH_TRYING)
        if is_tried.any():
            rows = np.flatnonzero(is_tried.repeat(n_copies))
            moves = log_prices[rows] - blend.log_prices(changed, rows)
            effects.append(np.full(n_places, np.nan))
            effects[-1][is_tried] = moves.reshape(-1, n_copies).mean(axis=1)
            reasons.append(what_if.reason)
            own_values.append(what_if.own)
            other_values.append(what_if.other)
    table = np.reshape(effects, (-1, n_places)).T
    own, other = (np.array(v, object).reshape(-1, n_places) for v in (own_values, other_values))
    found = pd.DataFrame(table, features.index, [f"effect_of_{r.name}" for r in reasons])
    return found.assign(reasons=_in_words(reasons, table, own, other))


class _WhatIf(NamedTuple):
    """Each array has one entry for each place."""

    reason: Reason
    applies: np.ndarray
    own: np.ndarray
    other: np.ndarray
    """`own` and `other` are what the reason is worded from."""
    values: Values


def _what_ifs(
    encoder: Encoder, usual: Values, features: pd.DataFrame, of_copies: Values
) -> Iterator[_WhatIf]:
    firsts = slice(None, None, len(of_copies["room_type"]) // len(features))
    # A place of no known room type is compared with the city's usual listing.
    kinds = np.where(features["room_type"].isna(), -1, of_copies["room_type"][firsts])
    for reason in _REASONS:
        name = reason.feature
        own, other = features[name].to_numpy(), usual[name][kinds]
        applies = pd.notna(own) | (name in _EVEN_IF_UNSTATED)
        values = {changed: usual[changed][kinds] for changed in (name, *reason.also_changed)}
        if name in LABELS:
            other = np.array([*encoder.vocabulary[name], None], object)[other]
        if not reason.topic:
            applies &= pd.notna(other)
        if applies.any():
            yield _WhatIf(reason, applies, own, other, values)
    for label in encoder.main_amenities:
        # One that a place names is taken away. One that most have is added, to a complete list.
        has = of_copies[label][firsts]
        lacks = ~has & (usual[label][kinds] == 1) & features["lists_all_amenities"].to_numpy()
        if (has | lacks).any():
            reason = Reason(label, label, partial(_has_or_lacks, label))
            yield _WhatIf(reason, has | lacks, has, lacks, {label: lacks})


def _has_or_lacks(label: str, has: bool, _: bool) -> str:
    return label if has else f"No {label if label[:2].isupper() else label.lower()}"


def _with_values(other: Values, blend: Blend, encoded: Encoded, inputs: Inputs) -> Inputs:
    values = blend.ridge.encoder.completed(encoded.stated | other)
    effects = inputs.effects.copy()
    for topic, change in blend.ridge.changes(inputs.values, values, encoded, inputs.folds).items():
        effects[..., topic] += change
    return inputs._replace(values=values, effects=effects)


def _with_average(topic: str, usual: Values, inputs: Inputs) -> Inputs:
    names = [name for name, own in (NUMBERS | LABELS).items() if own == topic]
    values = {name: np.full(len(inputs.folds), usual[name][-1]) for name in names}
    return inputs._replace(
        values=inputs.values | values,
        effects=inputs.effects * (np.array(TOPICS) != topic),
        local_levels=inputs.local_levels * (topic != "location"),
    )


def _in_words(
    reasons: list[Reason], effects: Floats, own_values: np.ndarray, other_values: np.ndarray
) -> list[str]:
    """Such as "2 bedrooms rather than 1 +31%; Location in Harlem -12%"."""

    @cache
    def label(column: int, own: object, other: object) -> str:
        # A semicolon stands only between reasons.
        return reasons[column].describe(own, other).replace(";", ",")

    effects = np.nan_to_num(effects)
    largest = np.argsort(-np.abs(effects), axis=1, kind="stable")[:, :_MOST_REASONS]
    changes = np.expm1(np.take_along_axis(effects, largest, axis=1))
    rows = np.arange(len(effects))[:, None]
    parts = largest, own_values[largest, rows], other_values[largest, rows], changes
    return [
        "; ".join(
            f"{label(column, own, other)} {change:+.0%}"
            for column, own, other, change in zip(*row, strict=True)
            if abs(change) >= _LEAST_EFFECT
        )
        or NOTHING_STANDS_OUT
        for row in zip(*(part.tolist() for part in parts), strict=True)
    ]
