"""Running steps without Dagster, and finding the real files."""

import os
from pathlib import Path

import pytest

from pricing_assets.pipeline.standalone import PARTITION, Result, build

__all__ = ["PARTITION", "REPOSITORY", "Result", "build", "shared_data"]

REPOSITORY = Path(__file__).parent.parent


def shared_data(relative):
    """A real file or folder. The test is skipped where it is absent."""
    root = Path(os.environ.get("PRICING_TEST_DATA", REPOSITORY.parent / "shared" / "data"))
    if not (root / relative).exists():
        pytest.skip(f"{relative} is not in the test data folder; set PRICING_TEST_DATA")
    return root / relative
