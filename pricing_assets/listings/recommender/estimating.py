"""Prices, ranges and reasons for any places, listed or not."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from pricing_assets.algorithms import cores
from pricing_assets.algorithms.arrays import Floats, Integers
from pricing_assets.listings.hosts import host_folds
from pricing_assets.listings.recommender.facts import TOPICS, facts_of
from pricing_assets.listings.recommender.fold import Rows
from pricing_assets.listings.recommender.market import AREAS, NO_HOST
from pricing_assets.listings.recommender.model import Recommender
from pricing_assets.listings.recommender.reasons import in_words, telling_terms

EFFECTS = [f"effect_of_{topic}" for topic in TOPICS]

_EVERY_FOLD = -1
_ROWS_AT_ONCE = 60_000
_REMOTE_DOUBT = 0.3**2  # the variance of a place's price level where no listing is near to tell
_REMOTE_SHARE = 0.4  # of the reach, at which most of that doubt applies


class _Summary(NamedTuple):
    log_price: Floats
    scatter: Floats
    """The variance between a place's stand-ins."""
    expected_error: Floats
    effects: Floats


def estimate(model: Recommender, places: pd.DataFrame) -> pd.DataFrame:
    """recommended_price, price_low, price_high, reasons, EFFECTS, AREAS and near_spacing.

    A place whose host is in the city is priced by the one fold that never saw that host; any other
    by all of them. No row's answer depends on the other rows, or on its price.
    """
    batches = _batches(np.arange(len(places)), copies=1)
    return pd.concat([_estimate(model, places.iloc[batch]) for batch in batches])


def _batches(rows: Integers, copies: int) -> list[Integers]:
    return np.array_split(rows, math.ceil(len(rows) * copies / _ROWS_AT_ONCE))


def _estimate(model: Recommender, places: pd.DataFrame) -> pd.DataFrame:
    settings, today = model.outline.settings, pd.Timestamp(model.outline.today or "NaT")
    if not model.outline.splits_by_host:
        places = places.assign(host_id=None)
    hosts = model.market.hosts_of(places)
    folds = host_folds(places, len(model.folds))
    folds[hosts == NO_HOST] = _EVERY_FOLD
    around = model.market.surroundings(places, hosts)
    facts = facts_of(places, today).assign(**around)
    rows = Rows(facts, hosts, model.encoder.encode(facts))
    gaps = model.stand_ins.gaps(places, model.encoder.vocabulary["room_type"])
    counts = model.stand_ins.counts(gaps, settings.recommender_stand_ins)

    def summarise(own: Integers) -> _Summary:
        if counts[own[0]] == 0:
            return _summarise(model, rows.take(own), folds[own], copies=1)
        chosen = model.stand_ins.most_alike(facts.iloc[own], counts[own[0]])
        copies = model.stand_ins.filled(places.iloc[own], gaps.iloc[own], chosen)
        own = np.repeat(own, chosen.shape[1])
        filled = facts_of(copies, today).assign(**around.iloc[own].reset_index(drop=True))
        # A fold that has learned a stand-in's price would recognise its details.
        theirs = model.stand_ins.listings["fold"].to_numpy()[chosen.ravel()]
        return _summarise(
            model,
            Rows(filled, hosts[own], model.encoder.encode(filled)),
            np.where(folds[own] == _EVERY_FOLD, theirs, folds[own]),
            copies=chosen.shape[1],
        )

    batches = [
        batch
        for count in np.unique(counts)
        for batch in _batches(np.flatnonzero(counts == count), max(count, 1))
    ]
    summaries = [summarise(batch) for batch in batches]
    back = np.argsort(np.concatenate(batches))
    summary = _Summary(*(np.concatenate(part)[back] for part in zip(*summaries, strict=True)))

    remoteness = facts["near_spacing"].to_numpy() / (_REMOTE_SHARE * model.outline.reach_m)
    doubt = summary.scatter
    if any(model.outline.limits):  # where everyone asks the same, distance changes nothing
        doubt = doubt + _REMOTE_DOUBT * (1 - np.exp(-(remoteness**2)))
    below, above = model.ranges.widths(summary.expected_error, doubt)
    terms = telling_terms(model, rows.design.ridge, summary.effects)
    return around[[*AREAS, "near_spacing"]].assign(
        recommended_price=_price(summary.log_price),
        price_low=_price(summary.log_price - below),
        price_high=_price(summary.log_price + above),
        reasons=in_words(summary.effects, facts, terms, gaps),
        **dict(zip(EFFECTS, summary.effects.T, strict=True)),
    )


def _summarise(model: Recommender, rows: Rows, folds: Integers, copies: int) -> _Summary:
    """Predict each row by its folds, and pool each run of `copies` rows."""
    is_used = [(folds == k) | (folds == _EVERY_FOLD) for k in range(len(model.folds))]

    def by_fold(k: int) -> Floats:
        found = np.zeros((len(folds), 2 + len(TOPICS)))
        if is_used[k].any():
            own = rows.take(np.flatnonzero(is_used[k]))
            settings = model.outline.settings
            said = model.folds[k].predict(own, model.encoder.topics, settings, explain=True)
            error = model.ranges.expected_error(k, said.clues)
            found[is_used[k]] = np.column_stack([said.log_price, error, said.effects])
        return found

    total = np.sum(cores.in_parallel(by_fold, range(len(model.folds))), axis=0)
    each = (total / np.sum(is_used, axis=0)[:, None]).reshape(-1, copies, total.shape[1])
    means = each.mean(axis=1)
    return _Summary(means[:, 0], each[:, :, 0].var(axis=1), means[:, 1], means[:, 2:])


def _price(log_price: Floats) -> Floats:
    """To the cent, and to no more digits than the models' single precision holds."""
    price = np.exp(log_price)
    unit = 10 ** np.clip(np.floor(np.log10(price)) - 4, -2, None)
    return np.asarray(np.round(np.round(price / unit) * unit, 2))
