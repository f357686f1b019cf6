"""Estimated nights and revenue, the model that quotes them, and its scores."""

from pricing_assets.warehouse.schema import Column, Table

LISTING_REVENUE = Table(
    name="listing_revenue",
    title="Occupancy and revenue",
    description=(
        "Each listing's booked nights and gross revenue, last year and next. Nights are estimated "
        "from reviews, so all figures are null where the files say nothing about reviews."
    ),
    grain="listing with a usable location, priced or not",
    key=("listing_id",),
    preview="ORDER BY typical_revenue DESC NULLS LAST, listing_id",
    columns=(
        Column("listing_id", "VARCHAR", "The listing.", required=True),
        Column(
            "nightly_rate",
            "DOUBLE",
            "The price at which its nights are valued: its own, or else the recommended one.",
            0,
            required=True,
        ),
        Column("nights_l365d", "DOUBLE", "Estimated nights booked in the last 365 days.", 0, 365),
        Column("revenue_l365d", "DOUBLE", "Those nights at nightly_rate.", 0),
        Column("expected_nights", "DOUBLE", "Mean nights booked in the next 365 days.", 0, 365),
        Column("typical_revenue", "DOUBLE", "Median revenue in the next 365 days.", 0),
        Column("revenue_low", "DOUBLE", "Lower end of the 80% range.", 0),
        Column("revenue_high", "DOUBLE", "Upper end of the 80% range.", 0),
    ),
)

REVENUE_MODEL = Table(
    name="revenue_model",
    description="What `pricing quote` needs to estimate a place's nights and revenue.",
    grain="stored model part",
    key=("component",),
    internal=True,
    columns=(
        Column("component", "VARCHAR", "The part's name.", required=True),
        Column("content", "VARCHAR", "The part, as JSON.", required=True),
    ),
)
