"""Where things live in a home folder."""

import os
from dataclasses import dataclass
from pathlib import Path

HOME_VARIABLE = "PRICING_HOME"


@dataclass(frozen=True)
class Home:
    """One deployment: users' files, their settings and everything made from them."""

    root: Path

    @classmethod
    def find(cls, given: Path | None = None) -> "Home":
        return cls(Path(given or os.environ.get(HOME_VARIABLE) or "data").expanduser().resolve())

    @property
    def settings_file(self) -> Path:
        return self.root / "pricing.toml"

    @property
    def published(self) -> Path:
        """The link that analysts open."""
        return self.root / "pricing.duckdb"

    @property
    def private(self) -> Path:
        """The product's own files: the master database, copies, locks and Dagster's history."""
        return self.root / ".pricing"

    @property
    def own_assets(self) -> Path:
        """Where users define Dagster assets of their own."""
        return self.root / "assets.py"
