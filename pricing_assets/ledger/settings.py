"""The setting that cities and markets share for overruling the ledger's caution."""

from pydantic import Field

from pricing_assets.pipeline.settings import Settings


class TrustSettings(Settings):
    trusted_files: list[str] = Field(
        default=[],
        description=(
            "The names of files to use although they were set aside: a snapshot that is dated in "
            "the future or far from the others in place or size, a day long after the rest, or an "
            "export that looks older than the figures that it would replace."
        ),
    )
