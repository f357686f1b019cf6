"""Simulated cities, taken through the listings steps."""

from pricing_assets.listings.outliers.steps import STEPS as OUTLIER_STEPS
from pricing_assets.listings.raw.steps import STEPS as RAW_STEPS
from pricing_assets.listings.recommender.steps import STEPS
from pricing_assets_tests.support import build

PRICES = ["recommended_price", "price_low", "price_high"]


def built(listings, root, steps=STEPS, **settings):
    """The result of loading and cleaning a listings file, and then of `steps`."""
    folder = root / "files"
    folder.mkdir(parents=True)
    listings.to_csv(folder / "2024-06-01.csv", index=False)
    return build([*RAW_STEPS, *OUTLIER_STEPS, *steps], root / "home", folder=folder, **settings)
