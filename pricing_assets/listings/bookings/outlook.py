"""Each unit's share of the forecast, and what its nights will fetch."""

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import special

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.listings.bookings.books import HORIZON, Books
from pricing_assets.listings.bookings.pickup import (
    RECENT_HALF_LIFE,
    YEAR,
    Pickup,
    around,
    log_odds,
    recency,
)

_APPEAL_PRECISION = 7  # a convention: a month of its own nights says as much as the other units do
_RATE_PRIOR = 10  # nights sold around a date a year ago
_NEWTON_STEPS, _SCALINGS = 8, 20


def outlook(books: Books, market: pd.DataFrame) -> pa.Table:
    """`market` has market_calendar's date, demand and price_factor, or no row."""
    demand, prices = (_market_season(books, market, name) for name in ("demand", "price_factor"))
    pickup, ahead = Pickup(books, demand), slice(books.today, None)
    booked, blocked = books.sold[:, ahead], books.blocked[:, ahead]

    weeks_late = (books.today - books.units["as_of"].to_numpy()).clip(0, HORIZON) // 7
    shares = {weeks: pickup.shares(books.today, HORIZON, 7 * weeks) for weeks in set(weeks_late)}
    kept, filled = np.array([shares[weeks] for weeks in weeks_late]).swapaxes(0, 1)
    free = (books.for_sale[:, ahead] - booked * kept).clip(0)
    appeal = _appeal(books)
    added = free * _shared_out(filled, free, appeal)
    # Room types fill to different shares of their peak, so each is its own standard.
    usual = log_odds(pickup.usual_occupancy(HORIZON)) + np.where(books.rooms > 1, appeal, 0)

    rate = _rates(books, prices)
    columns = {
        "booked_nights": booked,
        "blocked_nights": blocked,
        "expected_nights": (booked * kept + added).round(4),
        "usual_nights": (books.for_sale[:, ahead] * special.expit(usual)).round(4),
    }
    is_priced = books.nights["is_confirmed"] & books.nights["rent"].notna()
    unpriced = booked - books.by_unit(is_priced)[:, ahead]
    rent, revenue = (books.by_unit(is_priced, books.nights[n]) for n in ("rent", "revenue"))
    with_fees = (
        rate + _ratio((revenue - rent).sum(axis=1), books.by_unit(is_priced).sum(axis=1))[:, None]
    )
    for name, known, nightly in (("rent", rent, rate), ("revenue", revenue, with_fees)):
        value = known[:, ahead] + unpriced * nightly
        columns[f"expected_{name}"] = (value * kept + added * nightly).round(2)
    columns["booked_revenue"] = np.where(np.isnan(rate), np.nan, revenue[:, ahead].round(2))

    positions = np.repeat(np.arange(len(books.units)), HORIZON)
    names = pa.Table.from_pandas(books.units[["unit", "listing_id"]]).take(positions)
    dates = np.tile(books.dates(np.arange(books.today, books.n_days)), len(books.units))
    return pa.table(
        {name: names[name] for name in names.column_names}
        | {"date": dates}
        | {name: values.ravel() for name, values in columns.items()}
    )


def _market_season(books: Books, market: pd.DataFrame, name: str) -> Floats:
    """The logarithm of a market's factor on every day, by the week and repeated each year."""
    days = (market["date"] - pd.Timestamp(books.origin)).dt.days.to_numpy(int) % YEAR
    if not len(days):
        return np.zeros(books.n_days)
    logs = np.log(market[name].to_numpy().clip(0.05))
    year = np.interp(np.arange(YEAR), days, logs, period=YEAR)
    weekly = np.mean([np.roll(year, shift) for shift in range(-3, 4)], axis=0)
    return np.resize(weekly - weekly.mean(), books.n_days)


def _appeal(books: Books) -> Floats:
    """The log-odds by which each unit sells more than all do on the same nights, past and booked.

    It is a ridge logistic regression for each unit, by Newton's method.
    """
    is_current = books.units["as_of"].to_numpy()[:, None] > books.today - 7
    rooms = books.for_sale * (books.is_settled | is_current)
    sold = np.minimum(books.sold, rooms)
    common = log_odds(np.nan_to_num(_ratio(sold.sum(axis=0), rooms.sum(axis=0))))
    weights = np.pad(recency(books.today, RECENT_HALF_LIFE), (0, HORIZON), constant_values=1)
    appeal = np.zeros(len(rooms))
    for _ in range(_NEWTON_STEPS):
        chance = special.expit(common + appeal[:, None])
        slope = (sold - rooms * chance) @ weights - _APPEAL_PRECISION * appeal
        curve = (rooms * chance * (1 - chance)) @ weights + _APPEAL_PRECISION
        appeal += (slope / curve).clip(-1, 1)
    return appeal[:, None]


def _shared_out(filled: Floats, free: Floats, appeal: Floats) -> Floats:
    """Each unit's chance of filling a free room, such that each night's total stays."""
    wanted, odds = (free * filled).sum(axis=0), log_odds(filled) + appeal
    for _ in range(_SCALINGS):
        odds += np.log((wanted + 1e-9) / ((free * special.expit(odds)).sum(axis=0) + 1e-9))
    return np.asarray(special.expit(odds))


def _rates(books: Books, market_season: Floats) -> Floats:
    """The rent of a night yet to be sold: the unit's recent level times last year's season."""
    is_priced = books.nights["is_confirmed"] & (books.nights["rent"] > 0)
    counts, rents = books.by_unit(is_priced), books.by_unit(is_priced, books.nights["rent"])
    index = np.exp(market_season)
    level = np.nan_to_num(_ratio(rents.sum(axis=1), counts @ index))[:, None]
    relative = np.nan_to_num(_ratio(rents, np.broadcast_to(level, rents.shape))).sum(axis=0)

    # A year ago; for dates without a last year, what the books show so far.
    sums, n = around(relative), around(counts.sum(axis=0))
    this_year = (sums + _RATE_PRIOR * index) / (n + _RATE_PRIOR)
    sums, n = (np.pad(each, (YEAR, 0))[: books.n_days] for each in (sums, n))
    season = (sums + _RATE_PRIOR * this_year) / (n + _RATE_PRIOR)

    weights = np.pad(recency(books.today, RECENT_HALF_LIFE / 2), (0, HORIZON), constant_values=1)
    level = _ratio(rents @ weights, counts @ (weights * season))
    return np.asarray(level[:, None] * season[books.today :])


def _ratio(top: Floats, bottom: Floats) -> Floats:
    return np.asarray(np.divide(top, bottom, out=np.full(top.shape, np.nan), where=bottom > 0))
