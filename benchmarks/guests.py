"""Simulated guests who respond to price in a way that the product does not know."""

from dataclasses import dataclass
from datetime import timedelta

import numpy as np
import pandas as pd

from pricing_assets.listings.simulation.stays import EVENTS, SNAPSHOT_DATE, season_effect

PAST_DAYS, YEAR_DAYS = 420, 364
FIRST_DAY = SNAPSHOT_DATE - timedelta(PAST_DAYS)
N_DAYS = PAST_DAYS + 2 * YEAR_DAYS + 40


@dataclass
class Guests:
    """Each wants certain nights of one unit, and has a limit to what she pays a night.

    Limits are log-logistic about the unit's worth, so at that price demand has an elasticity of
    half of `steepness`. Days count from FIRST_DAY. The same seed gives the same guests.
    """

    worth: np.ndarray
    steepness: float
    seed: int

    def __post_init__(self):
        random, n_units = np.random.default_rng(self.seed), len(self.worth)
        dates = pd.date_range(FIRST_DAY, periods=N_DAYS - 30)
        busy = np.exp(season_effect(dates)) * np.where(dates.day_of_week == 4, 2.0, 0.85)
        for first, last in EVENTS:
            busy[(dates.date >= first) & (dates.date < last)] *= 5
        # Units differ in appeal, and each has good and bad months that no market factor shows.
        months = np.exp(random.normal(0, 0.25, (n_units, N_DAYS // 30 + 1))).repeat(30, axis=1)
        rates = 0.9 * busy * random.lognormal(0, 0.2, (n_units, 1)) * months[:, : len(dates)]
        unit, start = np.divmod(
            np.arange(rates.size).repeat(random.poisson(rates).ravel()), len(dates)
        )
        booked = start - random.gamma(0.9, 35, len(unit)).clip(0, 330).astype(int)
        cancels = random.random(len(unit)) < 0.08
        self.requests = pd.DataFrame(
            {
                "unit": unit,
                "booked": booked,
                "check_in": start,
                "check_out": start + 1 + random.poisson(1.8, len(unit)),
                "limit": self.worth[unit]
                * np.exp(random.logistic(0, 1 / self.steepness, len(unit))),
                "gone": np.where(cancels, random.integers(booked, start + 1), np.inf),
            }
        ).sort_values("booked", kind="stable")
        self.taken_until = np.full((n_units, N_DAYS), -np.inf)
        self.rows = []

    def book(self, first, last, prices, minimum_nights):
        """Let those come who book on these days. The arrays are by unit and night."""
        coming = self.requests[self.requests["booked"].between(first, last)]
        for unit, day, start, stop, limit, gone in coming.itertuples(index=False):
            price = prices[unit, start:stop]
            is_free = (self.taken_until[unit, start:stop] <= day).all()
            if is_free and price.mean() <= limit and stop - start >= minimum_nights[unit, start]:
                self.taken_until[unit, start:stop] = gone
                self.rows.append((unit, day, start, stop, gone, price.sum()))

    def stays(self, today):
        """As they are known at the end of that day."""
        columns = ["unit", "booked", "check_in", "check_out", "gone", "revenue"]
        stays = pd.DataFrame(self.rows, columns=columns)
        return stays.assign(gone=stays["gone"].where(stays["gone"] <= today))

    def earned(self):
        """From the stays that were booked, and began, in the year that is followed."""
        stays = self.stays(np.inf).query("gone == inf")
        end = PAST_DAYS + YEAR_DAYS
        return stays.loc[
            (stays["booked"] > PAST_DAYS) & (stays["check_in"] <= end), "revenue"
        ].sum()
