"""The step that settles a market's labels from what the reader noted of each file."""

import json
from typing import Any

from pydantic import Field

from pricing_assets.conversion.labels import MARKET_LABELS, Labels
from pricing_assets.conversion.raw.tables import METRIC_LEDGER
from pricing_assets.pipeline.settings import Settings
from pricing_assets.pipeline.step import Run, step


class LabelSettings(Settings):
    currency: str | None = Field(
        default=None,
        min_length=1,
        max_length=20,
        description="The label for money. By default it is the currency that the files name.",
    )


@step(reads=[METRIC_LEDGER], writes=[MARKET_LABELS])
def market_labels(run: Run, settings: LabelSettings) -> None:
    """Note what the ids stand for, the currency, and the headers for a file of bids."""
    import pyarrow as pa

    listed = run.tables.rows(
        "SELECT facts FROM metric_ledger WHERE NOT is_forgotten AND n_usable > 0 ORDER BY arrival"
    )
    files = sorted(
        (json.loads(facts) for (facts,) in listed), key=lambda f: f.get("last_date") or ""
    )
    described: list[dict[str, Any]] = [file["labels"] for file in files if file.get("labels")]
    # A correction typed under our own headers must not take the place of the export.
    export: dict[str, Any] = max(
        reversed(described), key=lambda d: ("hotel" in d, "bid_header" in d), default={}
    )
    stated = [file["currency"] for file in files if file.get("currency")]
    names = {id_: name for d in described for id_, name in d.get("hotel_names", {}).items()}
    row = vars(Labels(**export)) | {"currency": settings.currency or "".join(stated[-1:])}
    del row["hotel_names"]
    as_map = pa.array([list(names.items())], pa.map_(pa.string(), pa.string()))
    run.tables.write(
        MARKET_LABELS, pa.Table.from_pylist([row]).append_column("hotel_names", as_map)
    )


STEPS = (market_labels,)
