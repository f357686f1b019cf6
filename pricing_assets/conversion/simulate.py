"""A seeded hotel metasearch market whose true conversion rates are known."""

from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from pricing_assets.algorithms.arrays import Floats, Integers
from pricing_assets.algorithms.pooling.logit_normal import logistic

SAMPLE_SEED = 7
_N_ADVERTISERS = 43
_PAIRS_PER_HOTEL = 10.6
_REVERSION = 0.98  # keeps drifting rates from wandering off over years


@dataclass(frozen=True)
class Design:
    """The size and nature of a market. The defaults give the shipped sample."""

    n_hotels: int = 224
    """Each has about 9 pairs with clicks in ten days, and 4.6 rows a day."""
    n_days: int = 10
    first_day: date = date(2023, 8, 1)
    drift: float = 0.0
    """The standard deviation of a pair's daily step in log-odds; the market's is a third of it."""
    noise: float = 0.1
    """The standard deviation of a pair's one-day departures in log-odds."""


SAMPLE = Design()


@dataclass(frozen=True)
class Market:
    hotels: pd.DataFrame
    metrics: pd.DataFrame
    next_day: pd.DataFrame
    """Every pair's outcome on the day after the metrics, with its `true_rate` from 0 to 1."""


def simulate_market(seed: int = SAMPLE_SEED, design: Design = SAMPLE) -> Market:
    """Log-odds are a sum of city, hotel, advertiser, pair, weekday and day effects."""
    random = np.random.default_rng(seed)
    hotels, quality = _hotels(random, design.n_hotels)
    hotel, advertiser, traffic = _pairs(random, design.n_hotels)
    log_odds = (
        -3.9
        + quality[hotel]
        + random.normal(0, 0.35, _N_ADVERTISERS)[advertiser]
        + random.normal(0, 0.3, len(hotel))
    )
    availability = random.beta(1.2, 0.7, len(hotel))  # the share of days that a pair is on offer
    weekday_effect = random.normal(0, 0.04, 7)
    wander = np.zeros(len(hotel))

    days = []
    for number in range(design.n_days + 1):
        day = design.first_day + timedelta(number)
        steps = random.normal(0, 1, len(hotel)) + random.normal(0, 1 / 3)
        wander = _REVERSION * wander + design.drift * steps
        shocks = weekday_effect[day.weekday()] + random.normal(0, design.noise, len(hotel))
        rate = logistic(log_odds + wander + shocks)
        clicks = random.poisson(traffic * random.gamma(6, 1 / 6, len(hotel)))
        clicks *= random.random(len(hotel)) < availability
        outcomes = pd.DataFrame(
            {
                "ymd": int(f"{day:%Y%m%d}"),
                "hotel_id": hotel + 1,
                "advertiser_id": advertiser + 1,
                "n_clickouts": clicks,
                "n_bookings": random.binomial(clicks, rate),
            },
            dtype=np.int32,
        )
        days.append(outcomes[clicks > 0])
    return Market(hotels, pd.concat(days[:-1], ignore_index=True), outcomes.assign(true_rate=rate))


def write_market(folder: Path, seed: int = SAMPLE_SEED, design: Design = SAMPLE) -> Market:
    """Write hotels.csv and metrics.csv."""
    market = simulate_market(seed, design)
    folder.mkdir(parents=True, exist_ok=True)
    plain = pyarrow.csv.WriteOptions(quoting_header="none")
    for name, frame in (("hotels", market.hotels), ("metrics", market.metrics)):
        rows = pa.Table.from_pandas(frame, preserve_index=False)
        pyarrow.csv.write_csv(rows, folder / f"{name}.csv", plain)
    return market


def _hotels(random: np.random.Generator, count: int) -> tuple[pd.DataFrame, Floats]:
    """The hotels file, and each hotel's effect with its city's."""
    n_cities = max(1, round(count * 0.55))
    size = np.arange(1, n_cities + 1) ** -0.7
    city = random.choice(n_cities, count, p=size / size.sum())
    stars = random.choice(6, count, p=[0.12, 0.03, 0.12, 0.35, 0.29, 0.09])
    rating = np.clip(10.2 - random.gamma(5, 0.45, count), 1, 10).round(1)
    quality = (
        0.15 * (rating - 8)
        - 0.08 * (stars - 3)
        + random.normal(0, 0.25, n_cities)[city]
        + random.normal(0, 0.4, count)
    )
    hotels = pd.DataFrame(
        {
            "hotel_id": np.arange(1, count + 1),
            "stars": stars,
            "n_reviews": pd.array(random.lognormal(7.4, 1.1, count).astype(int), dtype="Int64"),
            "rating": rating,
            "city_id": city + 1,
        }
    )
    hotels.loc[random.integers(count), ["n_reviews", "rating"]] = None  # a newly opened hotel
    return hotels, quality


def _pairs(random: np.random.Generator, n_hotels: int) -> tuple[Integers, Integers, Floats]:
    """Which advertisers list which hotels, and each pair's mean clicks a day."""
    reach = random.permutation(np.arange(1, _N_ADVERTISERS + 1) ** -0.85)
    listed = random.random((n_hotels, _N_ADVERTISERS)) < _PAIRS_PER_HOTEL * reach / reach.sum()
    hotel, advertiser = np.nonzero(listed)
    log_traffic = (
        random.normal(0.75, 0.7, n_hotels)[hotel]
        + np.log(reach / reach.mean())[advertiser]
        + random.normal(0, 1.05, len(hotel))
    )
    return hotel, advertiser, np.exp(np.minimum(log_traffic, 6.7))
