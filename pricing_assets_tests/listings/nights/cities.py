"""Small cities whose calendars are given as text or arrays."""

import numpy as np
import pandas as pd

from pricing_assets.listings.advice.steps import recommend_prices
from pricing_assets.listings.nights.steps import fit_calendar, price_nights
from pricing_assets.listings.raw import steps as raw
from pricing_assets.listings.recommender.tables import PRICE_ESTIMATES
from pricing_assets_tests.support import build

DAY = pd.Timestamp("2024-01-01")
STEPS = (fit_calendar, recommend_prices, price_nights)


def listings_of(count, **columns):
    return pd.DataFrame(
        {
            "id": np.arange(count) + 100,
            "host_id": np.arange(count),
            "latitude": 30 + np.arange(count) / 1e4,
            "longitude": -97.0,
            "neighbourhood": "Centre",
            "room_type": "Entire home/apt",
            "minimum_nights": 2,
            "price": 100,
        }
        | columns
    )


def open_nights(*patterns, n_nights=365):
    """'x' is a closed night and '.' an open one. A pattern's last night lasts to the end."""
    return np.array([[night == "." for night in p.ljust(n_nights, p[-1])] for p in patterns])


def write_files(folder, listings, is_open, prices=None, day=DAY):
    folder = folder / f"{day:%F}"
    folder.mkdir(parents=True)
    listings.assign(last_scraped=day).to_csv(folder / "listings.csv", index=False)
    if is_open is not None:
        nights = pd.date_range(day, periods=is_open.shape[1]).strftime("%F")
        calendar = {
            "listing_id": listings["id"].to_numpy().repeat(len(nights)),
            "date": np.tile(nights, len(listings)),
            "available": np.where(is_open.ravel(), "t", "f"),
            "price": "" if prices is None else prices.ravel().round(),
        }
        pd.DataFrame(calendar).to_csv(folder / "calendar.csv", index=False)


def build_nights(root, ids, given=None, **settings):
    """From the files in root/in, with a market price of 100 and a range of 95 to 105."""
    estimates = pd.DataFrame(
        {"listing_id": map(str, ids), "recommended_price": 100, "price_low": 95, "price_high": 105}
    )
    given = {PRICE_ESTIMATES: estimates.assign(reasons="")} | (given or {})
    return build([*raw.STEPS, *STEPS], root, folder=root / "in", given=given, **settings)


def build_city(root, listings, is_open, prices=None, /, **settings):
    write_files(root / "in", listings, is_open, prices)
    return build_nights(root, listings["id"], **settings)
