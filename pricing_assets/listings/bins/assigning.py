"""Building price_bins and bin_ranges."""

import numpy as np
import pandas as pd

from pricing_assets.listings.bins.area import LEVELS, find_area, in_area
from pricing_assets.listings.bins.edges import OUTSIDE, bin_of, round_edges
from pricing_assets.listings.bins.plots import bin_counts
from pricing_assets.listings.bins.ranges import Bins
from pricing_assets.listings.bins.settings import BinSettings
from pricing_assets.listings.bins.tables import BIN_RANGES, PRICE_BINS
from pricing_assets.listings.geography.areas import with_city_areas
from pricing_assets.listings.outliers.tables import CLEANED_LISTINGS
from pricing_assets.pipeline.step import Run


def assign_bins(run: Run, settings: BinSettings) -> None:
    listings = run.tables.read(
        CLEANED_LISTINGS, ("listing_id", "latitude", "longitude", *LEVELS, "price")
    )
    area = find_area(settings.bin_area, listings) if settings.bin_area else None
    if area:
        listings = in_area(area, with_city_areas(run.tables, listings))
    prices = listings["price"].to_numpy()
    bins = Bins(np.array(settings.bin_edges or round_edges(prices), dtype=np.float64), area)
    numbers = bin_of(prices, bins.edges)
    is_binned = numbers != OUTSIDE
    binned = listings.loc[is_binned, ["listing_id", "price"]]
    run.tables.write(PRICE_BINS, binned.assign(**bins.columns(numbers[is_binned])))

    counts = np.bincount(numbers[is_binned], minlength=len(bins))
    ranges = pd.DataFrame(bins.columns(np.arange(len(bins)))).assign(
        bin_area=area.name if area else None,
        area_level=area.level if area else None,
        n_listings=counts,
    )
    run.tables.write(BIN_RANGES, ranges)
    figures = {"bins": len(bins), "binned_listings": len(binned)}
    figures["listings_beyond_the_edges"] = len(listings) - len(binned)
    run.report(PRICE_BINS, figures, [bin_counts(run.tables, settings.currency)])
