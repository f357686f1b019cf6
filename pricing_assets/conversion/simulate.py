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
_GAP_SD, _GAP_MEMORY = 6.0, 0.9  # of a price gap, in points, and from one day to the next


@dataclass(frozen=True)
class Scenario:
    """The size and nature of a market. The defaults give the shipped sample."""

    n_hotels: int = 224
    """Each has about 9 pairs with clicks in ten days, and 4.6 rows a day."""
    n_days: int = 10
    first_day: date = date(2023, 8, 1)
    drift: float = 0.0
    """The standard deviation of a pair's daily step in log-odds; the market's is a third of it."""
    noise: float = 0.1
    """The standard deviation of a pair's one-day departures in log-odds."""
    gap_effect: float = -0.04
    """The change in log-odds for each point by which a pair's price is above the others'."""
    weekly_swing: float = 0.1
    """How far the busiest weekday's traffic is above the mean, in logs."""
    pauses: bool = True
    """Whether pairs are off the site on some days."""


SAMPLE = Scenario()


@dataclass(frozen=True)
class SimulatedMarket:
    hotels: pd.DataFrame
    metrics: pd.DataFrame
    next_week: pd.DataFrame
    """Every pair on the seven days after the metrics: its outcome, and the truth behind that.

    `true_rate` is from 0 to 1, `true_clickouts` the mean at `true_cpc`, and `true_value` the mean
    value of a booking.
    """

    @property
    def next_day(self) -> pd.DataFrame:
        return self.next_week.query("ymd == ymd.min()")


def simulate_market(seed: int = SAMPLE_SEED, scenario: Scenario = SAMPLE) -> SimulatedMarket:
    """Log-odds are a sum of city, hotel, advertiser, pair, weekday, day and price effects."""
    random = np.random.default_rng(seed)
    hotels, quality = _hotels(random, scenario.n_hotels)
    hotel, advertiser, traffic = _pairs(random, scenario.n_hotels)
    n_pairs = len(hotel)
    log_odds = (
        -3.9
        + quality[hotel]
        + random.normal(0, 0.35, _N_ADVERTISERS)[advertiser]
        + random.normal(0, 0.3, n_pairs)
    )
    availability = np.maximum(random.beta(1.2, 0.7, n_pairs), not scenario.pauses)
    weekday_effect = random.normal(0, 0.04, 7)
    stars = hotels["stars"].to_numpy()
    value = (45 * np.exp(0.15 * (stars - 3) + random.normal(-0.07, 0.35, len(stars))))[hotel]
    cpc = 0.45 * np.exp(random.normal(0, 0.25, _N_ADVERTISERS))[advertiser]
    cpc *= np.exp(random.normal(0, 0.25, n_pairs))
    wander, gap = np.zeros(n_pairs), random.normal(0, _GAP_SD, n_pairs)

    past, future = [], []
    for number in range(scenario.n_days + 7):
        day = scenario.first_day + timedelta(number)
        steps = random.normal(0, 1, n_pairs) + random.normal(0, 1 / 3)
        wander = _REVERSION * wander + scenario.drift * steps
        gap = _GAP_MEMORY * gap + random.normal(0, _GAP_SD * np.sqrt(1 - _GAP_MEMORY**2), n_pairs)
        shocks = weekday_effect[day.weekday()] + random.normal(0, scenario.noise, n_pairs)
        rate = logistic(log_odds + wander + scenario.gap_effect * gap + shocks)
        # Sundays are busiest, and the week tails off from there.
        usual = traffic * np.exp(scenario.weekly_swing * (1 - day.isoweekday() % 7 / 3))
        clicks = random.poisson(usual * random.gamma(6, 1 / 6, n_pairs))
        clicks *= random.random(n_pairs) < availability
        bookings = random.binomial(clicks, rate)
        outcomes = pd.DataFrame(
            {
                "ymd": int(f"{day:%Y%m%d}"),
                "hotel_id": hotel + 1,
                "advertiser_id": advertiser + 1,
                "n_clickouts": clicks,
                "n_bookings": bookings,
            },
            dtype=np.int32,
        ).assign(
            cost=(clicks * cpc * np.exp(random.normal(0, 0.05, n_pairs))).round(2),
            revenue=random.gamma(2 * bookings, value / 2).round(2),
            price_gap_pct=gap.round(1),
        )
        if number < scenario.n_days:
            past.append(outcomes[clicks > 0])
        else:
            truth = {"rate": rate, "clickouts": usual * availability, "value": value, "cpc": cpc}
            future.append(outcomes.assign(**{f"true_{name}": v for name, v in truth.items()}))
    return SimulatedMarket(hotels, *(pd.concat(days, ignore_index=True) for days in (past, future)))


def write_market(
    folder: Path, seed: int = SAMPLE_SEED, scenario: Scenario = SAMPLE
) -> SimulatedMarket:
    """Write hotels.csv and metrics.csv."""
    market = simulate_market(seed, scenario)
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
