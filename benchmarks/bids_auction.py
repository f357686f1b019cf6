"""Simulated auctions, in a form that the planner does not share.

Each chance of a click goes to the highest bid. The best rival's is drawn from one of two Weibull
distributions of the pair's own, a crowd and a few who bid far more. Traffic follows the weekday,
wanders and has shocks. Rates and rivals drift, and bookings arrive over four days.
"""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import pandas as pd
from scipy.special import expit, gamma, gammainc

from pricing_assets.algorithms.arrays import Floats

N_HOTELS, N_ADVERTISERS = 30, 5
HISTORY_DAYS, PLAN_DAYS = 20, 31
FIRST_DAY = date(2024, 3, 1) - timedelta(HISTORY_DAYS)  # the plan runs for a calendar month
LATE = (0.6, 0.85, 0.95)
_EXPORT_DAYS = 8
_CROWD = 0.8  # the share of auctions whose best rival is one of the crowd
_FEW = 2.0  # the others bid this many times as much


@dataclass(frozen=True)
class Rules:
    is_second_price: bool
    daily_share: float | None = None
    monthly_share: float | None = None
    """Budgets, as shares of what the starting bids spend."""
    median_clicks: float = 20
    has_bid_column: bool = True
    known_shares: tuple[float, ...] = LATE
    """Of a day's final bookings, by the day's age."""


class AuctionMarket:
    """`run_day` plays the next day. Other methods give expectations, which know the truth."""

    def __init__(self, rules: Rules, seed: int) -> None:
        self.rules, self._random = rules, np.random.default_rng(seed)
        random, n_days = self._random, HISTORY_DAYS + PLAN_DAYS + 1
        hotel, advertiser = np.divmod(np.arange(N_HOTELS * N_ADVERTISERS), N_ADVERTISERS)
        self.ids = pd.DataFrame({"hotel_id": hotel + 1, "advertiser_id": advertiser + 1}).astype(
            str
        )

        def effects(of_hotel: float, of_advertiser: float, own: float) -> Floats:
            return (
                random.normal(0, of_hotel, N_HOTELS)[hotel]
                + random.normal(0, of_advertiser, N_ADVERTISERS)[advertiser]
                + random.normal(0, own, len(hotel))
            )

        def wandering(step: float) -> Floats:
            return random.normal(0, step, (n_days, len(hotel))).cumsum(axis=0)

        self.rate = expit(-3.1 + effects(0.45, 0.3, 0.25) + wandering(0.01))
        self._value = 25 * np.exp(effects(0.3, 0, 0))
        self._scale = 0.6 * np.exp(effects(0.15, 0.2, 0.2) + wandering(0.005))
        self._shape = 2.6 * np.exp(effects(0, 0.15, 0.1))
        self.starting_bids = (self._scale[0] * np.exp(effects(0, 0, 0.25))).round(2)
        week = 0.15 * np.cos(2 * np.pi * np.arange(n_days) / 7)
        days = week + random.normal(0, 0.04, n_days)
        self._traffic = np.exp(effects(0.5, 0.3, 0.7) + wandering(0.015) + days[:, None])
        self._traffic *= rules.median_clicks / np.median(self.expected(0, self.starting_bids)[0])
        self._days: list[tuple[pd.DataFrame, list[Floats]]] = []

    def expected(self, day: int, bids: Floats) -> tuple[Floats, Floats, Floats]:
        """Clicks, cost and profit. `bids` may have a row for each of several sets."""
        won = paid = 0.0
        for share, scale in ((_CROWD, self._scale[day]), (1 - _CROWD, _FEW * self._scale[day])):
            reach, order = (bids / scale) ** self._shape, 1 + 1 / self._shape
            won += share * -np.expm1(-reach)
            paid += share * scale * gamma(order) * gammainc(order, reach)
        clicks = self._traffic[day] * won
        cost = self._traffic[day] * paid if self.rules.is_second_price else clicks * bids
        return clicks, cost, clicks * self.rate[day] * self._value - cost

    def run_day(self, bids: Floats) -> pd.DataFrame:
        """The day's rows once complete, those without clicks included."""
        random, day = self._random, len(self._days)
        mean, cost, _ = self.expected(day, bids)
        clicks = random.poisson(mean * random.gamma(16, 1 / 16, len(bids)))
        price = cost / np.maximum(mean, 1e-300)
        if self.rules.is_second_price:
            scatter = random.normal(0, 0.3 / np.sqrt(np.maximum(clicks, 1)))
            price = np.minimum(price * (1 + scatter).clip(0.05), bids)
        final = random.binomial(clicks, self.rate[day])
        shares = np.array([*self.rules.known_shares, 1])
        if shares[0] > 1:
            # Bookings that will be cancelled, by the age at which they go.
            gone = random.poisson(-np.diff(shares)[:, None] * clicks * self.rate[day])
            by_age = [final + gone[age:].sum(axis=0) for age in range(len(shares))]
        else:
            by_age = list(random.multinomial(final, np.diff(shares, prepend=0)).cumsum(axis=1).T)
        rows = self.ids.assign(
            date=FIRST_DAY + timedelta(day),
            bid=bids,
            n_clickouts=clicks,
            n_bookings=final,
            cost=(clicks * price).round(2),
            booking_value=self._value * random.gamma(4 * final.clip(1), 1 / (4 * final.clip(1))),
        )
        self._days.append((rows, by_age))
        return rows

    def export(self, n_days: int = _EXPORT_DAYS) -> pd.DataFrame:
        """The last days as they are known now. As in real exports, rows have clicks."""
        rows = pd.concat(
            rows.assign(n_bookings=by_age[min(age, len(by_age) - 1)])
            for age, (rows, by_age) in enumerate(self._days[: -n_days - 1 : -1])
        ).query("n_clickouts > 0")
        rows["revenue"] = (rows["n_bookings"] * rows.pop("booking_value")).round(2)
        return rows if self.rules.has_bid_column else rows.drop(columns="bid")
