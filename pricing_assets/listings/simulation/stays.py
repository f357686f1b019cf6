"""The made-up Austin's guests: past reviews and coming bookings, with a known season and events."""

from dataclasses import dataclass
from datetime import date
from io import BufferedIOBase

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import csv

from pricing_assets.algorithms.arrays import Floats, Integers
from pricing_assets.listings.attributes.lets import MONTHLY_NIGHTS

SNAPSHOT_DATE = date(2023, 9, 10)
EVENTS = ((date(2023, 10, 19), date(2023, 10, 22)), (date(2024, 3, 8), date(2024, 3, 16)))
"""The truth: the first and last night of a motor race and of a festival."""

_NIGHTS, _PAST_DAYS = 365, 5 * 365
_TODAY = np.datetime64(SNAPSHOT_DATE)
_REVIEWS_PER_STAY = 0.5
_CSV = csv.WriteOptions(quoting_style="none", quoting_header="none")


def season_effect(dates: pd.DatetimeIndex) -> Floats:
    """The truth: what the time of year adds to log demand. It peaks in April and October."""
    angle = 2 * np.pi * (dates.day_of_year.to_numpy() - 105) / 365
    return np.asarray(0.2 * np.cos(angle) + 0.35 * np.cos(2 * angle))


@dataclass(frozen=True)
class Stays:
    review_listings: Integers
    review_days: Integers
    """Counted from the snapshot, so negative. Sorted within each listing."""
    ratings: Floats
    is_open: NDArray[np.bool_]
    """By listing and night."""

    def listing_columns(self) -> pd.DataFrame:
        """What a listings file says of them."""
        count = len(self.is_open)
        days = pd.Series(self.review_days).groupby(self.review_listings)
        first, last = days.min(), days.max()
        reviewed = pd.DataFrame(
            {
                "first_review": (_TODAY + first.to_numpy()).astype(str),
                "last_review": (_TODAY + last.to_numpy()).astype(str),
                "reviews_per_month": (days.size() / (-first / 30).clip(lower=1)).round(2),
                "review_scores_rating": self.ratings[first.index],
            }
        )
        spans = {"": _PAST_DAYS, "_ltm": 365, "_l30d": 30}
        reviews = {
            f"number_of_reviews{name}": np.bincount(
                self.review_listings[self.review_days >= -span], minlength=count
            )
            for name, span in spans.items()
        }
        free = {f"availability_{n}": self.is_open[:, :n].sum(axis=1) for n in (30, 90, 365)}
        return pd.DataFrame(reviews | free).join(reviewed)

    def write_reviews(self, file: BufferedIOBase, listings: pd.DataFrame) -> None:
        ids = listings["id"].to_numpy()[self.review_listings]
        csv.write_csv(pa.table({"listing_id": ids, "date": _TODAY + self.review_days}), file, _CSV)

    def write_calendar(self, file: BufferedIOBase, listings: pd.DataFrame) -> None:
        """With empty prices, as downloads have had since 2025."""
        rows = {
            "listing_id": listings["id"].to_numpy().repeat(_NIGHTS),
            "date": np.tile(_TODAY + np.arange(_NIGHTS), len(listings)),
            "available": pa.array(["f", "t"]).take(self.is_open.ravel().view(np.int8)),
            "price": pa.nulls(self.is_open.size),
            "minimum_nights": listings["minimum_nights"].to_numpy().repeat(_NIGHTS),
        }
        csv.write_csv(pa.table(rows), file, _CSV)


def simulate_stays(random: np.random.Generator, appeal: Floats, minimum_nights: Integers) -> Stays:
    """`appeal` is what each listing's traits add to its log demand."""
    count = len(appeal)
    stay_nights = np.maximum(minimum_nights, 3)
    nights_a_year = np.minimum(80 * np.exp(appeal) * random.gamma(2.5, 0.4, count), 280)
    daily_stays = nights_a_year / stay_nights / 365
    age = random.integers(20, _PAST_DAYS, count)
    is_dormant = random.random(count) < 0.1
    idle = np.where(is_dormant, random.integers(0, age), 0)

    past = np.arange(-_PAST_DAYS, 0)
    busy = np.exp(season_effect(pd.DatetimeIndex(_TODAY + past)))
    listings, days = _draw(random, _REVIEWS_PER_STAY * daily_stays, busy)
    days = past[days]
    kept = np.flatnonzero((days >= -age[listings]) & (days < -idle[listings]))
    kept = kept[np.lexsort((days[kept], listings[kept]))]

    ratings = np.maximum(5 - random.gamma(1.5, 0.14, count), 1).round(2)
    is_open = _open_nights(random, daily_stays, minimum_nights) & ~is_dormant[:, None]
    return Stays(listings[kept], days[kept], ratings, is_open)


def _open_nights(
    random: np.random.Generator, daily_stays: Floats, shortest: Integers
) -> NDArray[np.bool_]:
    count, nights = len(shortest), np.arange(_NIGHTS)
    dates = pd.DatetimeIndex(_TODAY + nights)
    booked_by_now = 2 * (1 + nights / 30) ** -1.2
    arrivals = np.exp(season_effect(dates)) * np.where(dates.day_of_week == 4, 2.0, 0.85)
    for first, last in EVENTS:
        # The last guests arrive for the event's last two nights.
        arrivals[(first - SNAPSHOT_DATE).days : (last - SNAPSHOT_DATE).days] *= 5
    listings, starts = _draw(random, daily_stays, arrivals * booked_by_now)
    stops = starts + np.maximum(shortest[listings], 1 + random.poisson(1.3, len(starts)))

    # Hosts also block a month or two, which is no sign of demand.
    away = np.flatnonzero(random.random(count) < 0.15)
    leaves = random.integers(0, _NIGHTS, len(away))
    returns = leaves + random.integers(MONTHLY_NIGHTS, 60, len(away))
    changes = np.zeros((count, _NIGHTS + 1), np.int8)
    for rows, opened, closed in ((listings, starts, stops), (away, leaves, returns)):
        np.add.at(changes, (rows, opened), 1)
        np.add.at(changes, (rows, np.minimum(closed, _NIGHTS)), -1)
    on_sale = random.choice([90, 180, 270, _NIGHTS], count, p=[0.12, 0.15, 0.08, 0.65])
    is_free = changes.cumsum(axis=1, dtype=np.int8)[:, :-1] == 0
    return np.asarray(is_free & (nights < on_sale[:, None]))


def _draw(random: np.random.Generator, rates: Floats, by_day: Floats) -> tuple[Integers, Integers]:
    """The listing and day of each of a Poisson process's events, at rate × by_day."""
    listings = np.arange(len(rates)).repeat(random.poisson(rates * by_day.sum()))
    return listings, random.choice(len(by_day), len(listings), p=by_day / by_day.sum())
