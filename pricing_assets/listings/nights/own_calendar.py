"""What a listing's own calendar adds to the market's factors: its pace and its short gaps."""

import numpy as np
import pandas as pd
import pyarrow as pa

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.listings.lets import is_monthly
from pricing_assets.listings.nights.calendars import Calendar, label_runs, runs_of

PACE_NIGHTS, _PACE_PERIODS = 30, 3
_PEER_PRIOR = 2  # the weight, in comparables, of the city's listings of the same kind


def pace_factors(calendar: Calendar, comparables: pd.DataFrame, pace_pct: float) -> Floats:
    """For each listing and period, 1 + pace × (its share of closed nights − its peers').

    Peers are its comparables, filled in by the city's listings of its let type and room type.
    Nights that are not yet on sale count for nobody, so a period of only those has no pace.
    """
    is_taken = label_runs(calendar.is_open.shape, *calendar.closed_runs) > 0
    periods = [slice(k * PACE_NIGHTS, (k + 1) * PACE_NIGHTS) for k in range(_PACE_PERIODS)]
    taken, still_open = (
        pd.DataFrame(np.column_stack([nights[:, period].sum(axis=1) for period in periods]))
        for nights in (is_taken, calendar.is_open)
    )
    shares = taken / (taken + still_open)
    # A listing that is closed throughout may be away rather than full, and sets no standard.
    standard = shares.where(still_open > 0)
    listings = calendar.listings
    kind = [is_monthly(listings), listings["room_type"]]
    wider = standard.groupby(kind, dropna=False).transform("mean")
    ids = pd.Index(listings["listing_id"])
    rows, others = (ids.get_indexer(comparables[name]) for name in ("listing_id", "comparable_id"))
    similar = standard.reindex(others).groupby(rows)
    sums, counts = (
        t.reindex(standard.index, fill_value=0) for t in (similar.sum(), similar.count())
    )
    peers = (sums + _PEER_PRIOR * wider) / (counts + _PEER_PRIOR)
    return (1 + pace_pct / 100 * (shares - peers).fillna(0)).round(4).to_numpy()


def gap_dates(calendar: Calendar, most_nights: int) -> pa.ListArray:
    """For each listing, the nights of its short open runs that have closed nights on both sides."""
    rows, starts, stops = runs_of(calendar.is_open)
    is_closed = np.pad(calendar.is_closed, ((0, 0), (1, 1)))
    is_gap = (stops - starts <= most_nights) & is_closed[rows, starts] & is_closed[rows, stops + 1]
    in_gap = label_runs(calendar.is_open.shape, rows[is_gap], starts[is_gap], stops[is_gap])
    listings, nights = np.nonzero(in_gap)
    offsets = np.searchsorted(listings, np.arange(len(in_gap) + 1))
    return pa.ListArray.from_arrays(offsets, calendar.dates.to_numpy("datetime64[D]")[nights])
