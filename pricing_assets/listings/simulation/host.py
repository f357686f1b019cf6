"""A made-up manager in the made-up Austin, and the export of her reservations."""

from datetime import timedelta
from pathlib import Path

import numpy as np
import pandas as pd

from pricing_assets.listings.simulation.stays import SNAPSHOT_DATE, season_effect

EXPORT_DATE = SNAPSHOT_DATE + timedelta(days=5)
_UNITS, _PAST_DAYS, _DAYS_AHEAD = 6, 730, 365
_REQUESTS_A_DAY = 0.36
_CANCELLED = 0.08


def write_reservations(folder: Path, listings: pd.DataFrame, seed: int) -> None:
    """The stays of a few nightly lets of the host who has the most that are let."""
    random = np.random.default_rng([seed, 2])
    let = listings.query("minimum_nights <= 3 and price < 900 and number_of_reviews_ltm > 0")
    own = let[let["host_id"] == let["host_id"].mode()[0]].drop_duplicates("name").head(_UNITS)
    stays = simulate_reservations(random, own, _PAST_DAYS)
    stays.to_csv(folder / f"reservations-{EXPORT_DATE}.csv", index=False, lineterminator="\n")


def simulate_reservations(
    random: np.random.Generator, listings: pd.DataFrame, past_days: int
) -> pd.DataFrame:
    stays = pd.concat(_stays(random, listing, past_days) for _, listing in listings.iterrows())
    stays = stays.sort_values(["booked_on", "listing_id", "check_in"])
    stays.insert(0, "reservation_id", [f"SIM{number:07}" for number in range(len(stays))])
    return stays


def _stays(random: np.random.Generator, listing: pd.Series, past_days: int) -> pd.DataFrame:
    """Guests ask in the order in which they book, and get the nights if all are free."""
    first = pd.Timestamp(EXPORT_DATE) - timedelta(days=past_days)
    dates = pd.date_range(first, periods=past_days + _DAYS_AHEAD)
    season = season_effect(dates)
    rates = _REQUESTS_A_DAY * random.lognormal(0, 0.3) * np.exp(season)
    starts = np.arange(len(dates)).repeat(
        random.poisson(rates * np.where(dates.day_of_week == 4, 2.0, 0.85))
    )
    booked = starts - random.gamma(0.9, 35, len(starts)).astype(int)
    prices = listing["price"] * np.exp(0.4 * (season - season[past_days]))
    taken_until, rows = np.full(len(dates), -np.inf), []
    for day, start in sorted(zip(booked, starts, strict=True)):
        stop = start + max(listing["minimum_nights"], 1 + random.poisson(1.8))
        if day > past_days or (taken_until[start:stop] > day).any():
            continue
        gone = random.integers(day, start + 1) if random.random() < _CANCELLED else np.inf
        taken_until[start:stop] = gone
        days = (day, start, stop, gone if gone <= past_days else np.nan)
        rows.append((*days, round(prices[start:stop].sum())))
    stays = pd.DataFrame(
        rows, columns=["booked_on", "check_in", "check_out", "cancelled_on", "revenue"]
    )
    for name in stays.columns[:-1]:
        stays[name] = first + pd.to_timedelta(stays[name], "D")
    stays.insert(0, "unit", listing["name"])
    stays.insert(1, "listing_id", listing["id"])
    stays.insert(5, "status", np.where(stays["cancelled_on"].isna(), "confirmed", "cancelled"))
    return stays
