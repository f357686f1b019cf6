"""Where the real files are."""

import os
from pathlib import Path

_DEFAULT = Path(__file__).parents[2] / "shared" / "data"


def shared_data(relative: str) -> Path:
    path = Path(os.environ.get("PRICING_TEST_DATA", _DEFAULT)) / relative
    if not path.exists():
        raise SystemExit(f"{path} is missing. Set PRICING_TEST_DATA to the folder of real files.")
    return path
