"""Why a place has its price. Each reason is a what-if: the price as it is, against the price with
that one thing as in a usual listing of its room type, or without that one amenity."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.listings.attributes.lets import MONTHLY_NIGHTS
from pricing_assets.listings.recommender.blend import Blend, Inputs
from pricing_assets.listings.recommender.encoder import (
    LABELS,
    NUMBERS,
    Encoded,
    Encoder,
    Values,
)
from pricing_assets.listings.recommender.features import SHORTEST_STAYS, TOPICS
from pricing_assets.listings.recommender.reasons import (
    EVEN_IF_UNSTATED,
    REASONS,
    Reason,
    amenity_reason,
    in_words,
)

_WORTH_TRYING = 0.015  # a what-if that moves the ridge's log price by less is no reason


def usual_listings(encoder: Encoder, stated: Values) -> Values:
    """For each room type, and last for the city: median numbers and the commonest labels.

    Stays are those of nightly lets, where the room type has any.
    """
    table = pd.DataFrame(
        {name: stated[name] for name in (*NUMBERS, *encoder.main_amenities)}, copy=False
    )
    codes = range(len(encoder.vocabulary["room_type"]))
    groups = [stated["room_type"] == code for code in codes] + [np.ones(len(table), bool)]
    rows = []
    for own in groups:
        usual = table.apply(_lower_median, rows=own)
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


def _lower_median(column: pd.Series, rows: np.ndarray) -> float:
    return float(column[rows].astype(float).quantile(0.5, interpolation="lower"))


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
    found = pd.DataFrame(table, features.index, [f"effect_of_{r.name}" for r in reasons])
    return found.assign(reasons=in_words(reasons, table, own_values, other_values))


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
    for reason in REASONS:
        name = reason.feature
        own, other = features[reason.quoted or name].to_numpy(), usual[name][kinds]
        applies = pd.notna(own) | (name in EVEN_IF_UNSTATED)
        values = {changed: usual[changed][kinds] for changed in (name, *reason.also_changed)}
        if name in LABELS:
            other = np.array([*encoder.vocabulary[name], None], object)[other]
        if not reason.topic:
            applies &= pd.notna(other) & (own != other)
        if applies.any():
            yield _WhatIf(reason, applies, own, other, values)
    for label in encoder.main_amenities:
        # One that a place names is taken away. One that most have is added, to a complete list.
        has = of_copies[label][firsts]
        lacks = ~has & (usual[label][kinds] == 1) & features["lists_all_amenities"].to_numpy()
        if (has | lacks).any():
            reason = amenity_reason(label)
            yield _WhatIf(reason, has | lacks, has, lacks, {label: lacks})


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
