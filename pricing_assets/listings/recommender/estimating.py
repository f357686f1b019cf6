"""Prices, ranges and reasons for any places, listed or not."""

import math

import numpy as np
import pandas as pd

from pricing_assets.algorithms import cores
from pricing_assets.algorithms.arrays import Floats, Integers
from pricing_assets.listings.attributes.hosts import host_folds
from pricing_assets.listings.recommender.blend import Inputs
from pricing_assets.listings.recommender.encoder import STAND_IN, Encoded
from pricing_assets.listings.recommender.explaining import explain
from pricing_assets.listings.recommender.features import TOPICS, features_of
from pricing_assets.listings.recommender.model import Recommender
from pricing_assets.listings.recommender.stand_ins import BORROWED, Flags
from pricing_assets.listings.recommender.surroundings import Neighbours

_COPIES_AT_ONCE = 13_000
_REMOTE_RANK = 5
_REMOTE_VARIANCE = 0.3**2  # of a place's price level where no listing is near to tell
_REMOTE_SHARE = 0.4  # of the reach, at which most of that variance applies


def estimate(model: Recommender, places: pd.DataFrame) -> pd.DataFrame:
    """recommended_price, price_low, price_high, reasons and the reasons' `effect_of_…` columns.

    A place whose host is in the city is priced by the one fold that never saw that host; any other
    by all of them. No row's answer depends on the other rows, or on its price. A neighbourhood that
    is missing should be filled in first, by `with_areas`. Where an optional column
    `lists_all_amenities` is true, a sketch borrows none from its stand-ins.
    """
    settings, index = model.manifest.settings, places.index
    places = places.reset_index(drop=True)
    if not model.manifest.splits_by_host:
        places = places.assign(host_id=None)
    location, neighbours = model.sites.around(places, settings.recommender_neighbours)
    features = features_of(places).join(location)
    features["room_type"] = features["room_type"].where(places["room_type"].isin(model.room_types))
    counts, is_borrowed = model.stand_ins.gaps(features, settings.recommender_stand_ins)
    amenities = BORROWED.index("amenities")
    if "lists_all_amenities" in places:
        is_borrowed[places["lists_all_amenities"].to_numpy(bool, na_value=False), amenities] = False
    features["lists_all_amenities"] = ~is_borrowed[:, amenities]
    is_listed = model.sites.has_host(places)

    def estimate_batch(rows: Integers) -> pd.DataFrame:
        own = places.iloc[rows], features.iloc[rows], neighbours.take(rows), is_borrowed[rows]
        return _estimate_alike(model, *own, counts[rows[0]], is_listed[rows[0]])

    groups = pd.Series(counts).groupby([counts, is_listed]).indices.values()
    batches = [
        batch
        for rows in groups
        for batch in np.array_split(
            rows, math.ceil(len(rows) * max(counts[rows[0]], 1) / _COPIES_AT_ONCE)
        )
    ]
    return pd.concat(cores.in_parallel(estimate_batch, batches)).sort_index().set_axis(index)


def _estimate_alike(
    model: Recommender,
    places: pd.DataFrame,
    features: pd.DataFrame,
    neighbours: Neighbours,
    is_borrowed: Flags,
    n_stand_ins: int,
    is_listed: bool,
) -> pd.DataFrame:
    """For places that need as many stand-ins, and whose hosts are all in the city or all new."""
    n_folds, encoder = model.manifest.settings.recommender_folds, model.encoder
    place_of = np.repeat(np.arange(len(places)), max(n_stand_ins, 1))
    copies, folds = features, np.tile(np.arange(n_folds), (len(places), 1))
    if n_stand_ins:
        chosen = model.stand_ins.choose(places, n_stand_ins)
        copies = model.stand_ins.filled(features, is_borrowed, chosen)
        # A fold that has learned a stand-in's price would recognise its details.
        folds = model.stand_ins.listings["fold"].to_numpy()[chosen.reshape(-1, 1)]
    if is_listed:
        folds = host_folds(places, n_folds)[place_of, None]

    encoded = encoder.encode(copies)
    values = encoder.completed(encoded.stated)
    inputs = Inputs(
        values,
        model.blend.ridge.effects(values, encoded, folds),
        neighbours.take(place_of).local_levels(model.site_levels, folds),
        folds,
    )
    rows = np.arange(len(copies))
    log_prices = model.blend.log_prices(inputs, rows)
    log_price, expected_error = (
        of_copies.reshape(len(places), -1).mean(axis=1)
        for of_copies in (log_prices, model.ranges.expected_errors(encoder, inputs, rows))
    )
    variance = np.zeros(len(places))
    if n_stand_ins:
        variance += _borrowed_effects(model, encoded, inputs).reshape(len(places), -1).var(axis=1)
    if any(model.ranges.limits):  # where everyone asks the same, distance changes nothing
        remoteness = neighbours.spacing(_REMOTE_RANK) / (_REMOTE_SHARE * model.reach_m)
        variance += _REMOTE_VARIANCE * (1 - np.exp(-(remoteness**2)))
    below, above = model.ranges.widths(expected_error, variance)
    return explain(model.blend, model.usual, features, encoded, inputs, log_prices).assign(
        recommended_price=_price(log_price),
        price_low=_price(log_price - below),
        price_high=_price(log_price + above),
    )


def _borrowed_effects(model: Recommender, encoded: Encoded, inputs: Inputs) -> Floats:
    """The ridge's price of each copy, with nothing in it that depends on a monotone number.

    Stated sizes are taken as usual ones, and named amenities are left out. Otherwise a better place
    could get a wider range, and so a lower low end.
    """
    encoder, stated = model.encoder, dict(encoded.stated)
    for name in encoder.sizes.names:
        stated[name] = np.where(np.isnan(stated[name]), np.nan, encoder.medians[name])
    stated |= dict.fromkeys(encoder.main_amenities, np.zeros(len(inputs.folds), bool))
    borrowed = Encoded(stated, encoded.terms | {"amenity": encoded.terms[STAND_IN + "amenity"]})
    effects = model.blend.ridge.effects(encoder.completed(stated), borrowed, inputs.folds)
    return np.asarray(np.delete(effects[:, 0], TOPICS.index("quality"), axis=1).sum(axis=1))


def _price(log_price: Floats) -> Floats:
    """To the cent, and to no more than five digits."""
    price = np.exp(log_price)
    unit = 10 ** np.clip(np.floor(np.log10(price)) - 4, -2, None)
    return np.asarray(np.round(np.round(price / unit) * unit, 2))
