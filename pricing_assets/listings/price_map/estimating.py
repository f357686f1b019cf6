"""A city's sample variogram."""

import numpy as np
import pandas as pd

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.algorithms.geostat.variogram import SampleVariogram, sample_variogram
from pricing_assets.listings.geography.located import RoomLevels, points_of
from pricing_assets.listings.price_map.plots import variogram_plot
from pricing_assets.listings.price_map.settings import VariogramSettings
from pricing_assets.listings.price_map.surface import mapped_listings
from pricing_assets.listings.price_map.tables import SAMPLE_VARIOGRAM
from pricing_assets.pipeline.step import Run

_LEAST_CUTOFF_M = 500
_LOCATION_BLUR_M = 150
_EVEN_BINS_UP_TO_LISTINGS = 500


def write_sample_variogram(run: Run, settings: VariogramSettings) -> None:
    listings, _ = mapped_listings(run.tables, settings)
    edges, sample = estimate(listings, settings)
    rows = {
        "bin_low_m": edges[sample.bin],
        "bin_high_m": edges[sample.bin + 1],
        "distance_m": sample.distance,
        "semivariance": sample.semivariance,
        "n_pairs": sample.n_pairs,
        "sampling_error": sample.sampling_error,
    }
    run.tables.write(SAMPLE_VARIOGRAM, pd.DataFrame(rows))
    run.report(SAMPLE_VARIOGRAM, figures={"pairs": int(sample.n_pairs.sum())})
    if len(sample.bin):
        run.report(SAMPLE_VARIOGRAM, plots=[variogram_plot(sample)])
    else:
        run.report(SAMPLE_VARIOGRAM, note="No two listings lie near enough to be compared.")
    if len(listings) > settings.variogram_max_listings:
        worst = sample.sampling_error.max(initial=0)
        run.report(SAMPLE_VARIOGRAM, note=f"Pairs were sampled; standard errors reach {worst:.2g}.")


def estimate(listings: pd.DataFrame, settings: VariogramSettings) -> tuple[Floats, SampleVariogram]:
    """The bin edges, and the variogram of pairs from different hosts.

    One host's flats are near copies. Their pairs would make neighbours look far more alike than a
    new host will find them.
    """
    points = points_of(listings)
    diagonal = float(np.hypot(*np.ptp(points, axis=0)))
    cutoff = settings.variogram_cutoff_m or max(diagonal / 3, _LEAST_CUTOFF_M)
    edges = _edges(cutoff, settings.variogram_bins, len(listings))
    sample = sample_variogram(
        points,
        RoomLevels.net_of_location(listings).residuals(listings),
        edges,
        groups=listings["host"],
        weights=1 / listings.groupby("site")["site"].transform("size"),
        max_points=settings.variogram_max_listings,
        seed=settings.variogram_seed,
    )
    return edges, sample


def _edges(cutoff: float, n_bins: int, n_listings: int) -> Floats:
    """Bins widen with distance, as kriging leans on the short ones.

    The first bin weighs heavily in the fit, so it is no narrower than locations are exact, nor so
    narrow that a small city leaves it with a handful of pairs.
    """
    even_share = max(_LOCATION_BLUR_M * n_bins / cutoff, _EVEN_BINS_UP_TO_LISTINGS / n_listings)
    steps = np.linspace(0, 1, n_bins + 1)
    return cutoff * (steps**2 + min(even_share, 1) * (steps - steps**2))
