"""Telling which listings files are plausibly this city, whole, and rightly dated."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from pricing_assets.ledger.deliveries import Delivery
from pricing_assets.listings.geography import earth
from pricing_assets.listings.raw.snapshot import BY_FIRST_LOAD

_KM_PER_DEGREE = round(earth.METRES_PER_DEGREE / 1000, 1)
_NEAR_KM = 10
# Real markets have lost a third of their listings in a year, and grown fivefold in ten.
_MOST_SHRINKING = 3
_MOST_GROWTH = 10


@dataclass(eq=False)
class Candidate:
    """A listings file that could be the snapshot of its date."""

    delivery: Delivery
    day: date
    dated_by: str
    n_listings: int
    latitudes: Sequence[float]
    longitudes: Sequence[float]
    """Each has the 5th, 50th and 95th percentile."""
    last_review: date | None
    is_detailed: bool
    first_row_hash: int
    objection: str | None = None
    """Why it is set aside."""

    @property
    def radius_km(self) -> float:
        (south, _, north), (west, _, east) = self.latitudes, self.longitudes
        return _km_between(south, west, north, east) / 2

    def km_from(self, other: "Candidate") -> float:
        return _km_between(
            self.latitudes[1], self.longitudes[1], other.latitudes[1], other.longitudes[1]
        )

    def is_near(self, other: "Candidate") -> bool:
        return self.km_from(other) <= max(_NEAR_KM, self.radius_km, other.radius_km)


def raise_objections(candidates: Sequence[Candidate], trusted_files: Collection[str]) -> None:
    """Set `objection` on each candidate that should not be modelled. They are in arrival order."""
    exempt = {c for c in candidates if c.delivery.source_file in trusted_files}
    for candidate in set(candidates) - exempt:
        # A day's grace, for a download from further east.
        if candidate.day > date.today() + timedelta(days=1):
            candidate.objection = f"It is dated {candidate.day}, which is in the future."
    for judge in (_judge_places, _judge_sizes):
        if remaining := [candidate for candidate in candidates if not candidate.objection]:
            judge(remaining, exempt)


def _judge_places(candidates: list[Candidate], exempt: set[Candidate]) -> None:
    """The city is where most of the first priced files to arrive were, or the oldest of them."""
    priced = [c for c in candidates if c.delivery.n_usable] or candidates
    first = [c for c in priced if c.delivery.batch == priced[0].delivery.batch]
    largest = max(candidate.n_listings for candidate in first)
    anchor = min(
        first,
        key=lambda c: (-sum(map(c.is_near, first)), _MOST_GROWTH * c.n_listings < largest, c.day),
    )
    for candidate in candidates:
        if not any(map(candidate.is_near, (anchor, *exempt))):
            candidate.objection = (
                f"Its listings lie {candidate.km_from(anchor):,.0f} km from those of "
                f"{anchor.delivery.source_file} ({anchor.day})."
            )


def _judge_sizes(candidates: list[Candidate], exempt: set[Candidate]) -> None:
    """Each is compared with the last accepted one before it."""
    accepted: list[Candidate] = []
    n_priced = 0
    for candidate in sorted(candidates, key=lambda c: c.day):
        if accepted and candidate not in exempt:
            before = accepted[-1]
            has_grown = candidate.n_listings > _MOST_GROWTH * before.n_listings
            if has_grown and len(accepted) == 1:
                # One against one, the small file is the likelier to be a sample.
                if before not in exempt:
                    accepted.pop().objection = _sizes(before, candidate)
            elif has_grown or _most_shrinking(candidate) * candidate.n_listings < before.n_listings:
                candidate.objection = _sizes(candidate, before)
            elif 0 < _MOST_GROWTH * candidate.delivery.n_usable < n_priced:
                candidate.objection = (
                    f"Only {candidate.delivery.n_usable:,} of its listings have a price."
                )
        if not candidate.objection:
            accepted.append(candidate)
            n_priced = candidate.delivery.n_usable or n_priced


def _most_shrinking(candidate: Candidate) -> float:
    """A file without a date is likelier to be an extract than a download."""
    return 2 if candidate.dated_by == BY_FIRST_LOAD else _MOST_SHRINKING


def _sizes(odd: Candidate, usual: Candidate) -> str:
    return (
        f"It has {odd.n_listings:,} listings, where {usual.delivery.source_file} ({usual.day}) "
        f"has {usual.n_listings:,}."
    )


def _km_between(
    latitude: float, longitude: float, to_latitude: float, to_longitude: float
) -> float:
    """Good to a few percent within a region, which is all that is asked of it."""
    east = math.remainder(to_longitude - longitude, 360)
    east *= math.cos(math.radians((latitude + to_latitude) / 2))
    return _KM_PER_DEGREE * math.hypot(to_latitude - latitude, east)
