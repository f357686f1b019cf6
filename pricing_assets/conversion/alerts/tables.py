"""The alerts that users and the webhook get."""

from pricing_assets.conversion.features.tables import CONVERSION_BREAKS
from pricing_assets.warehouse.schema import Column, Table

CONVERSION_ALERTS = Table(
    name="conversion_alerts",
    title="Alerts",
    description=(
        "Pairs, hotels, advertisers or the whole market whose bookings or clickouts stopped, or "
        "whose cost per click jumped, within the window."
    ),
    grain="break",
    key=("alert_id",),
    preview="ORDER BY is_open DESC, since DESC, expected DESC",
    columns=(
        Column("alert_id", "VARCHAR", "The same for as long as the break lasts.", required=True),
        Column("is_open", "BOOLEAN", "Whether it lasts to the last day.", required=True),
        Column("message", "VARCHAR", "What happened, in words.", required=True),
        *CONVERSION_BREAKS.columns,
        Column(
            "n_breaks",
            "INTEGER",
            "Over 1 where several lost their clicks together. The ids are then those of the first.",
            1,
        ),
    ),
)
