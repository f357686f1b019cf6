"""What a place with no history will earn once it is established: the fitted model.

Every step from a plainly better trait or a higher recommended price to a figure has a coefficient
of at least zero, so a better place never earns less.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.listings.attributes.lets import is_monthly
from pricing_assets.listings.geography.nearby import on_the_globe
from pricing_assets.listings.revenue import traits
from pricing_assets.listings.revenue.tables import FORECAST_NAMES

_MOST_DEVIATIONS = 4


@dataclass(frozen=True)
class Encoding:
    """How places become columns. Its fields are plain lists, so that it is stored as JSON."""

    is_detailed: bool
    trait_names: list[str]
    means: list[float]
    scales: list[float]
    amenities: list[str]
    knots: list[list[float]]
    """The centre, on the globe, of each patch of town that has a level of its own."""
    widths: list[float]

    def columns(self, places: pd.DataFrame) -> Floats:
        """Traits in standard deviations (0 where unknown), amenities, and weights on the knots."""
        found = traits_of(places, self.is_detailed)
        values = np.reshape([found[name] for name in self.trait_names], (-1, len(places))).T
        scaled = np.nan_to_num((values - self.means) / self.scales)
        sets = traits.amenity_sets(places) if self.amenities else [set()] * len(places)
        squares = np.square(on_the_globe(places)[:, None] - self.knots).sum(axis=2)
        nearness = (1 + squares / np.square(self.widths)) ** -2
        return np.column_stack(
            [
                scaled.clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS),
                traits.amenity_flags(sets, self.amenities),
                nearness / nearness.sum(axis=1, keepdims=True),
            ]
        )


@dataclass(frozen=True)
class Regressions:
    """Each list of coefficients starts with its intercept."""

    demand: list[float]
    """From the columns to the log of the nights that reviews imply, before their cap."""
    bends: list[float]
    """Levels of demand beyond which more of it adds less, as a year has only so many nights."""
    revenue: list[float]
    """From log price, demand up to each bend, and the columns, to log revenue."""

    def predict(self, columns: Floats, log_price: Floats) -> tuple[Floats, Floats]:
        """Demand up to each bend, and log revenue."""
        demand = np.minimum(linear(self.demand, columns)[:, None], self.bends)
        return demand, linear(self.revenue, log_price, demand, columns)


@dataclass(frozen=True)
class UnlistedModel:
    """For one let type and one level of detail."""

    encoding: Encoding
    regressions: Regressions
    nights: list[float]
    """From demand to mean nights."""
    low: list[float]
    high: list[float]
    """From log revenue, log price and demand to the ends of the range."""
    nights_limits: list[float]

    def predict(self, places: pd.DataFrame) -> Floats:
        log_price = np.log(places["recommended_price"].to_numpy(dtype=float))
        demand, typical = self.regressions.predict(self.encoding.columns(places), log_price)
        return self.figures(demand, typical, log_price)

    def figures(self, demand: Floats, typical: Floats, log_price: Floats) -> Floats:
        """A row of FORECAST_NAMES for each place."""
        low, high = (linear(end, typical, log_price, demand) for end in (self.low, self.high))
        revenue = np.exp([typical, np.minimum(low, typical), np.maximum(high, typical)])
        least, most = self.nights_limits
        return np.column_stack([linear(self.nights, demand).clip(least, most), *revenue])


def predict_unlisted(models: dict[str, UnlistedModel], places: pd.DataFrame) -> Floats:
    """A row of FORECAST_NAMES for each place; NaN where the city has no model for its let type."""
    figures = np.full((len(places), len(FORECAST_NAMES)), np.nan)
    let_types = np.where(is_monthly(places), "monthly", "nightly")
    details = np.where(traits.is_detailed(places), "detailed", "basic")
    for let_type, detail in set(zip(let_types, details, strict=True)):
        if model := models.get(f"{let_type} {detail}") or models.get(f"{let_type} basic"):
            rows = (let_types == let_type) & (details == detail)
            figures[rows] = model.predict(places if rows.all() else places[rows])
    return figures


def traits_of(places: pd.DataFrame, is_detailed: bool) -> dict[str, Floats]:
    return traits.place_traits(places) | (traits.host_traits(places) if is_detailed else {})


def linear(coefficients: list[float], *columns: Floats) -> Floats:
    return np.asarray(coefficients[0] + np.column_stack(columns) @ coefficients[1:])
