"""What hotels and metrics files look like, and the settings for reading them."""

from pydantic import field_validator

from pricing_assets.conversion.raw.tables import METRIC_COLUMNS, RAW_HOTELS
from pricing_assets.inputs.layout import Layout, check_mapping, fields_for
from pricing_assets.inputs.limits import MAX_LINES
from pricing_assets.inputs.options import Options
from pricing_assets.pipeline.settings import Settings

HOTELS = Layout(
    kind="hotels",
    section="markets",
    fields=fields_for(RAW_HOTELS.columns, needed=["hotel_id"], headers={}, kinds={}),
    max_rows=5_000_000,
)

METRICS = Layout(
    kind="metrics",
    section="markets",
    fields=fields_for(
        METRIC_COLUMNS,
        needed=[column.name for column in METRIC_COLUMNS],
        headers={"date": ("ymd", "date")},
        kinds={},
    ),
    max_rows=MAX_LINES,
)


class MarketReading(Settings, Options):
    @field_validator("columns")
    @classmethod
    def _known_columns(cls, columns: dict[str, str]) -> dict[str, str]:
        return check_mapping(columns, [HOTELS, METRICS])
