"""The listing columns that the product knows. Any other column of a file is ignored.

This is an allow-list, so that columns which hold the answer (weekly_price, monthly_price,
estimated_revenue_l365d, price_quote_total_price) and hosts' names and profiles are never stored.
"""

from pricing_assets.warehouse.schema import Column

QUOTE_COLUMNS = (
    Column("quoted_check_in", "DATE", "Where the price is a quote for a stay, its first night."),
    Column("quoted_check_out", "DATE", "The morning on which that stay ends."),
    Column("quoted_discount", "DOUBLE", "The discount on that whole stay.", 0),
)
"""They turn a quote into a nightly price, and no model sees them."""

# Counts are DOUBLE, so that a column has one type in a DataFrame whether or not it has gaps.
LISTING_COLUMNS = (
    Column("listing_id", "VARCHAR", "The listing's id, or one made from its row."),
    Column("host_id", "VARCHAR", "The host's id. Rows on one point with no ids share a made one."),
    Column("neighbourhood_group", "VARCHAR", "The borough or district."),
    Column("neighbourhood", "VARCHAR", "The neighbourhood."),
    Column("latitude", "DOUBLE", "Degrees north (WGS 84).", -90, 90),
    Column("longitude", "DOUBLE", "Degrees east (WGS 84).", -180, 180),
    Column(
        "room_type",
        "VARCHAR",
        "Entire home/apt, Private room, Shared room, Hotel room or the file's own.",
    ),
    Column("price", "DOUBLE", "Asking price per night, in the file's currency."),
    Column("name", "VARCHAR", "The listing's title."),
    Column("summary", "VARCHAR", "The host's short description (older files)."),
    Column("space", "VARCHAR", "The host's description of the rooms (older files)."),
    Column("description", "VARCHAR", "The host's description."),
    Column("neighborhood_overview", "VARCHAR", "The host's description of the area."),
    Column("transit", "VARCHAR", "The host's notes on transport (older files)."),
    Column("property_type", "VARCHAR", "The kind of building or unit."),
    Column("accommodates", "DOUBLE", "Most guests.", 0),
    Column("bathrooms", "DOUBLE", "Bathrooms; often empty beside bathrooms_text.", 0),
    Column("bathrooms_text", "VARCHAR", "Bathrooms in words, such as '1.5 shared baths'."),
    Column("bedrooms", "DOUBLE", "Bedrooms.", 0),
    Column("beds", "DOUBLE", "Beds.", 0),
    Column("bed_type", "VARCHAR", "The kind of bed (older files)."),
    Column("square_feet", "DOUBLE", "Floor area in square feet (older files).", 0),
    Column(
        "amenities",
        "VARCHAR",
        "Amenities as the file lists them: JSON, or in braces in older files.",
    ),
    Column("cleaning_fee", "DOUBLE", "Fee per stay, in the file's currency.", 0),
    Column("security_deposit", "DOUBLE", "Deposit, in the file's currency.", 0),
    Column("guests_included", "DOUBLE", "Guests that the price covers.", 0),
    Column("extra_people", "DOUBLE", "Fee per further guest and night, in the file's currency.", 0),
    Column("minimum_nights", "DOUBLE", "Shortest stay, in nights.", 0),
    Column("maximum_nights", "DOUBLE", "Longest stay, in nights.", 0),
    Column(
        "minimum_minimum_nights", "DOUBLE", "Lowest shortest stay in the coming year's calendar.", 0
    ),
    Column(
        "maximum_minimum_nights",
        "DOUBLE",
        "Highest shortest stay in the coming year's calendar.",
        0,
    ),
    Column(
        "minimum_maximum_nights", "DOUBLE", "Lowest longest stay in the coming year's calendar.", 0
    ),
    Column(
        "maximum_maximum_nights", "DOUBLE", "Highest longest stay in the coming year's calendar.", 0
    ),
    Column(
        "minimum_nights_avg_ntm", "DOUBLE", "Mean shortest stay in the coming year's calendar.", 0
    ),
    Column(
        "maximum_nights_avg_ntm", "DOUBLE", "Mean longest stay in the coming year's calendar.", 0
    ),
    Column("instant_bookable", "BOOLEAN", "Whether guests can book without the host's approval."),
    Column("cancellation_policy", "VARCHAR", "The cancellation terms (older files)."),
    Column("license", "VARCHAR", "The permit or registration number."),
    Column("is_location_exact", "BOOLEAN", "Whether the coordinates are exact (older files)."),
    Column("has_availability", "BOOLEAN", "Whether the calendar is open."),
    Column("availability_30", "DOUBLE", "Free nights among the next 30.", 0),
    Column("availability_60", "DOUBLE", "Free nights among the next 60.", 0),
    Column("availability_90", "DOUBLE", "Free nights among the next 90.", 0),
    Column("availability_365", "DOUBLE", "Free nights among the next 365.", 0),
    Column("availability_eoy", "DOUBLE", "Free nights until the end of the year.", 0),
    Column("number_of_reviews", "DOUBLE", "Reviews ever.", 0),
    Column("number_of_reviews_ltm", "DOUBLE", "Reviews in the last twelve months.", 0),
    Column("number_of_reviews_l30d", "DOUBLE", "Reviews in the last 30 days.", 0),
    Column("number_of_reviews_ly", "DOUBLE", "Reviews in the last calendar year.", 0),
    Column("reviews_per_month", "DOUBLE", "Mean reviews per month.", 0),
    Column(
        "estimated_occupancy_l365d",
        "DOUBLE",
        "Nights booked in the last year, estimated from reviews.",
        0,
    ),
    Column("first_review", "DATE", "Day of the first review."),
    Column("last_review", "DATE", "Day of the latest review."),
    Column(
        "review_scores_rating", "DOUBLE", "Overall rating: out of 5, or of 100 in older files.", 0
    ),
    Column(
        "review_scores_accuracy",
        "DOUBLE",
        "Rating for accuracy: out of 5, or of 10 in older files.",
        0,
    ),
    Column(
        "review_scores_cleanliness",
        "DOUBLE",
        "Rating for cleanliness: out of 5, or of 10 in older files.",
        0,
    ),
    Column(
        "review_scores_checkin",
        "DOUBLE",
        "Rating for check-in: out of 5, or of 10 in older files.",
        0,
    ),
    Column(
        "review_scores_communication",
        "DOUBLE",
        "Rating for communication: out of 5, or of 10 in older files.",
        0,
    ),
    Column(
        "review_scores_location",
        "DOUBLE",
        "Rating for location: out of 5, or of 10 in older files.",
        0,
    ),
    Column(
        "review_scores_value", "DOUBLE", "Rating for value: out of 5, or of 10 in older files.", 0
    ),
    Column("host_since", "DATE", "Day the host joined."),
    Column(
        "hosts_time_as_user_years", "DOUBLE", "Whole years since the host joined (newer files).", 0
    ),
    Column("hosts_time_as_host_years", "DOUBLE", "Whole years of hosting (newer files).", 0),
    Column("host_is_superhost", "BOOLEAN", "Whether the host is a superhost."),
    Column("host_identity_verified", "BOOLEAN", "Whether Airbnb verified the host's identity."),
    Column("host_response_time", "VARCHAR", "How soon the host answers, in words."),
    Column("host_response_rate", "DOUBLE", "Messages that the host answers, 0 to 100.", 0, 100),
    Column("host_acceptance_rate", "DOUBLE", "Requests that the host accepts, 0 to 100.", 0, 100),
    Column("host_listings_count", "DOUBLE", "The host's active listings anywhere.", 0),
    Column(
        "host_total_listings_count",
        "DOUBLE",
        "The host's listings anywhere, inactive ones included.",
        0,
    ),
    Column("calculated_host_listings_count", "DOUBLE", "The host's listings in this snapshot.", 0),
    Column(
        "calculated_host_listings_count_entire_homes", "DOUBLE", "The host's entire homes here.", 0
    ),
    Column(
        "calculated_host_listings_count_private_rooms",
        "DOUBLE",
        "The host's private rooms here.",
        0,
    ),
    Column(
        "calculated_host_listings_count_shared_rooms", "DOUBLE", "The host's shared rooms here.", 0
    ),
    Column("source", "VARCHAR", "How the listing was found: 'city scrape' or 'previous scrape'."),
    Column("last_scraped", "DATE", "Day the row was collected."),
)
