"""Running steps without Dagster, and finding the real files."""

from pathlib import Path

import pytest

from benchmarks import data
from pricing_assets.pipeline.standalone import PARTITION, Result, build

__all__ = ["PARTITION", "REPOSITORY", "Result", "build", "shared_data"]

REPOSITORY = Path(__file__).parent.parent


def shared_data(relative):
    """A real file or folder. The test is skipped where it is absent."""
    try:
        return data.shared_data(relative)
    except SystemExit as missing:
        pytest.skip(str(missing))
