"""The steps of occupancy and revenue."""

from pricing_assets.pipeline.step import Step

STEPS: tuple[Step, ...] = ()
