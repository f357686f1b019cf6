"""The variogram, its fits and the price map. All work on log price, net of room type."""

from pricing_assets.warehouse.schema import Column, Table

SAMPLE_VARIOGRAM = Table(
    name="sample_variogram",
    description=(
        "How much two hosts' log prices differ, net of room type, by the distance between their "
        "listings. Bins widen with distance, and those without a pair are left out."
    ),
    grain="distance bin",
    key=("bin_low_m",),
    columns=(
        Column("bin_low_m", "DOUBLE", "The bin's lower edge, included.", 0, required=True),
        Column("bin_high_m", "DOUBLE", "The bin's upper edge, excluded.", 0, required=True),
        Column("distance_m", "DOUBLE", "The mean distance of its pairs.", 0, required=True),
        Column(
            "semivariance",
            "DOUBLE",
            "Half their mean squared difference; one host's listings at one site share one weight.",
            0,
            required=True,
        ),
        Column("n_pairs", "BIGINT", "Pairs of listings.", 1, required=True),
        Column(
            "sampling_error",
            "DOUBLE",
            "The semivariance's standard error from sampling pairs; 0 when all pairs were used.",
            0,
            required=True,
        ),
    ),
)

VARIOGRAM_FIT = Table(
    name="variogram_fit",
    description=(
        "Each variogram model fitted to sample_variogram, and how well it kriges held-out hosts "
        "when fitted without them. Scores are null if the city is too small to hold any out."
    ),
    grain="model tried",
    key=("model",),
    preview="ORDER BY is_selected DESC, held_out_rmse",
    columns=(
        Column("model", "VARCHAR", "exponential, spherical or matern (3/2).", required=True),
        Column("nugget", "DOUBLE", "Variance that location does not explain.", 0, required=True),
        Column("partial_sill", "DOUBLE", "Variance that location explains.", 0, required=True),
        Column(
            "range_m",
            "DOUBLE",
            "The model's distance scale. Correlation ends there (spherical), or falls to 5% at 3 "
            "times (exponential) or 4.74 times (matern) this distance.",
            0,
            required=True,
        ),
        Column("is_selected", "BOOLEAN", "Whether the map uses this model.", required=True),
        Column("n_held_out", "INTEGER", "Listings scored.", 0, required=True),
        Column("held_out_rmse", "DOUBLE", "Root mean squared error of their log prices.", 0),
        Column("baseline_rmse", "DOUBLE", "That of each room type's mean log price.", 0),
        Column("coverage_pct", "DOUBLE", "Their prices that lie within the 80% range.", 0, 100),
    ),
)

KRIGING_GRID = Table(
    name="kriging_grid",
    title="Price map",
    description=(
        "The typical asking price for one room type and let type, in square cells near listings."
    ),
    preview="ORDER BY price DESC",
    grain="map cell",
    key=("latitude", "longitude"),
    columns=(
        Column("latitude", "DOUBLE", "The centre, degrees north.", -90, 90, required=True),
        Column("longitude", "DOUBLE", "The centre, degrees east.", -180, 180, required=True),
        Column("cell_size_m", "DOUBLE", "The length of the cell's side.", 0, required=True),
        Column("room_type", "VARCHAR", "The kind of listing that is priced.", required=True),
        Column("let_type", "VARCHAR", "nightly or monthly: the lets that the map rests on."),
        Column("price", "DOUBLE", "Typical price per night (geometric mean).", 0, required=True),
        Column("price_low", "DOUBLE", "One listing in ten here asks less.", 0, required=True),
        Column("price_high", "DOUBLE", "One listing in ten here asks more.", 0, required=True),
        Column(
            "kriging_variance",
            "DOUBLE",
            "The variance of one listing's log price here, nugget included.",
            0,
            required=True,
        ),
        Column(
            "price_error_pct",
            "DOUBLE",
            "How far the typical price itself may be off, at 80% confidence.",
            0,
            required=True,
        ),
    ),
)
