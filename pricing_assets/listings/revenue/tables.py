"""Estimated nights and revenue, the model that quotes them, and its scores."""

from pricing_assets.warehouse.schema import Column, Table

FORECAST_NAMES = ["expected_nights", "typical_revenue", "revenue_low", "revenue_high"]

_FIGURES = (
    Column("listing_id", "VARCHAR", "The listing.", required=True),
    Column(
        "nightly_rate",
        "DOUBLE",
        "The mean price of a booked night over a year: its own price, or the market price if its "
        "own is missing, a placeholder or extreme, carried through the city's season.",
        0,
        required=True,
    ),
    Column("nights_l365d", "DOUBLE", "Nights booked in the last 365 days.", 0, 365),
    Column("revenue_l365d", "DOUBLE", "What those nights brought.", 0),
    Column("expected_nights", "DOUBLE", "Mean nights booked in the next 365 days.", 0, 365),
    Column("typical_revenue", "DOUBLE", "Median revenue in the next 365 days.", 0),
    Column("revenue_low", "DOUBLE", "Lower end of the 80% range.", 0),
    Column("revenue_high", "DOUBLE", "Upper end of the 80% range.", 0),
    Column("expected_revenue", "DOUBLE", "The mean: expected_nights at nightly_rate.", 0),
)

REVENUE_ESTIMATES = Table(
    name="revenue_estimates",
    title="Revenue map, and estimates from reviews",
    description=(
        "Every listing's nights and revenue as its reviews suggest, whatever reservations say. "
        "Figures are null where the files say nothing about reviews."
    ),
    grain="listing with a usable location, priced or not",
    key=("listing_id",),
    preview="ORDER BY expected_revenue DESC NULLS LAST, listing_id",
    columns=_FIGURES,
)

LISTING_REVENUE = Table(
    name="listing_revenue",
    title="Occupancy and revenue",
    description=(
        "Each listing's booked nights and gross revenue, last year and next: from its "
        "reservations where they cover a year, and otherwise as in revenue_estimates."
    ),
    grain=REVENUE_ESTIMATES.grain,
    key=("listing_id",),
    preview=REVENUE_ESTIMATES.preview,
    columns=(
        *_FIGURES,
        Column("nights_basis", "VARCHAR", "reviews or reservations.", required=True),
    ),
)

REVENUE_MODEL = Table(
    name="revenue_model",
    description="What `pricing quote` needs to estimate a place's nights and revenue.",
    grain="stored model part",
    key=("component",),
    internal=True,
    version=3,
    columns=(
        Column(
            "component",
            "VARCHAR",
            "settings, pace, coefficients, levels, or a model of unlisted places.",
            required=True,
        ),
        Column("content", "VARCHAR", "The part, as JSON.", required=True),
    ),
)

REVENUE_SCORES = Table(
    name="revenue_scores",
    description=(
        "How well nights and revenue are estimated in this city. next_year is the forecast that "
        "could have been made a year ago, against repeating the year before. The unlisted models "
        "are scored on hosts that they did not see, against the median of ten comparables."
    ),
    grain="model and metric",
    key=("model", "metric"),
    columns=(
        Column(
            "model", "VARCHAR", "next_year, unlisted_nightly or unlisted_monthly.", required=True
        ),
        Column(
            "metric", "VARCHAR", "nights_rmse, mean_abs_log_error or coverage_pct.", required=True
        ),
        Column("value", "DOUBLE", "The model's score.", 0, required=True),
        Column("baseline_value", "DOUBLE", "The baseline's score, or the coverage aimed at.", 0),
        Column("n_listings", "INTEGER", "Listings scored.", 1, required=True),
    ),
)
