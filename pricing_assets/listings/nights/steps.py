"""The steps of prices by night."""

from pricing_assets.pipeline.step import Step

STEPS: tuple[Step, ...] = ()
