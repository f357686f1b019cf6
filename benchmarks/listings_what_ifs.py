"""Changes that make a listing plainly better, and how the price moves with each."""

import json
from collections.abc import Callable

import numpy as np
import pandas as pd

from pricing_assets.listings.recommender.estimating import estimate
from pricing_assets.listings.recommender.features import features_of
from pricing_assets.listings.recommender.model import Recommender

PRICES = ["recommended_price", "price_low", "price_high"]

Change = Callable[[pd.DataFrame], pd.DataFrame]


def one_more(column: str, step: float = 1) -> Change:
    """Counted from the title, where only that states it."""

    def change(listings: pd.DataFrame) -> pd.DataFrame:
        stated = features_of(listings).get(column, listings[column])
        return listings.assign(**{column: stated + step})

    return change


def with_amenity(name: str) -> Change:
    def added(text: str) -> str:
        inside = text.strip()[1:-1]
        return f"{text[0]}{inside}{',' * bool(inside)}{json.dumps(name)}{text.strip()[-1]}"

    return lambda rows: rows.assign(amenities=rows["amenities"].map(added, na_action="ignore"))


def _better_rated(listings: pd.DataFrame) -> pd.DataFrame:
    top = np.where(listings["review_scores_rating"] > 5, 100, 5)
    return listings.assign(review_scores_rating=top)


def _sold_out(listings: pd.DataFrame) -> pd.DataFrame:
    return listings.assign(**dict.fromkeys(listings.filter(regex="^availability_"), 0.0))


def _much_reviewed(listings: pd.DataFrame) -> pd.DataFrame:
    counts = listings.filter(regex="^(number_of_reviews|reviews_per_month|estimated_occupancy)")
    return listings.assign(**(counts + 30), last_review=pd.Timestamp.today().normalize())


IMPROVEMENTS: dict[str, Change] = {
    **{name: one_more(name) for name in ("bedrooms", "beds", "accommodates", "guests_included")},
    "bathrooms": one_more("bathrooms", 0.5),
    "square_feet": one_more("square_feet", 100),
    "rating": _better_rated,
    "superhost": lambda listings: listings.assign(host_is_superhost=True),
    "full calendar": _sold_out,
    "reviews": _much_reviewed,
    **{name: with_amenity(name) for name in ("Kitchen", "Hot tub", "Pool", "Elevator", "Iron")},
}


def price_moves(model: Recommender, listings: pd.DataFrame) -> pd.DataFrame:
    """For each improvement, the listings whose price or range falls, and the median rise."""
    # All in one call, which is quicker; no row's answer depends on another.
    versions = {"before": listings} | {name: how(listings) for name, how in IMPROVEMENTS.items()}
    prices = estimate(model, pd.concat(versions))[PRICES]
    rows = {}
    for name in IMPROVEMENTS:
        moves = 100 * (prices.loc[name] / prices.loc["before"] - 1)
        rises = moves["recommended_price"][moves["recommended_price"] > 0]
        rows[name] = {
            "wrong_way": (moves < 0).any(axis=1).sum(),
            "raised": len(rises),
            "median_rise_pct": rises.median(),
        }
    return pd.DataFrame.from_dict(rows, orient="index")
