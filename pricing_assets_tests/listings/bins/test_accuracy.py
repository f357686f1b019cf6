import pandas as pd
import pytest

from pricing_assets.listings.bins import steps as bins
from pricing_assets.listings.bins.edges import bin_of
from pricing_assets.listings.outliers import steps as outliers
from pricing_assets.listings.quote import quote_listings
from pricing_assets.listings.raw import steps as raw
from pricing_assets.listings.raw.layout import ListingsReading
from pricing_assets.listings.raw.places import read_places
from pricing_assets.listings.recommender.steps import estimate_prices, fit_price_model
from pricing_assets.listings.revenue import steps as revenue
from pricing_assets_tests.support import build, shared_data

EDGES = list(range(100, 501, 50))


@pytest.mark.slow
def test_the_bins_of_held_out_manhattan_hosts(tmp_path):
    listings = pd.read_csv(shared_data("listings/nyc/AB_NYC_2019.csv.gz"))
    is_held_out = listings["host_id"] % 5 == 0
    held_out = listings[is_held_out].query("neighbourhood_group == 'Manhattan'")
    held_out = held_out[held_out["price"].between(100, 500)]
    (tmp_path / "nyc").mkdir()
    listings[~is_held_out].to_csv(tmp_path / "nyc" / "listings.csv", index=False)
    held_out.to_csv(tmp_path / "places.csv", index=False)

    steps = [
        *raw.STEPS,
        *outliers.STEPS,
        fit_price_model,
        estimate_prices,
        *bins.STEPS,
        *revenue.STEPS,
    ]
    result = build(
        steps, tmp_path / "home", folder=tmp_path / "nyc", bin_edges=EDGES, bin_area="Manhattan"
    )
    with result.reader() as tables:
        quotes = quote_listings(tables, read_places(tmp_path / "places.csv", ListingsReading()))
    miss = abs(quotes.prices["price_bin"].to_numpy(int) - bin_of(held_out["price"], EDGES))
    print(f"{len(miss)} listings: {(miss == 0).mean():.4f} right, {(miss <= 1).mean():.4f} near")
    # One fold's standard error is about a point. The benchmark reports all five.
    assert (miss == 0).mean() >= 0.46
    assert (miss <= 1).mean() >= 0.79
