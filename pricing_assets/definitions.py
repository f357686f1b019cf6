"""What Dagster loads."""

from pricing_assets.defs.location import load
from pricing_assets.home import Home
from pricing_assets.subjects import SUBJECTS

defs = load(Home.find(), SUBJECTS).definitions
