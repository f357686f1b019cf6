"""What Dagster loads."""

from pricing_assets.defs.location import definitions_of
from pricing_assets.subjects import SUBJECTS

defs = definitions_of(SUBJECTS)
