"""The usual headers of each column, in order of preference. Case and punctuation do not count.

A column also goes by its own name, which comes first unless the list places it later.
"""

_HEADERS = {
    # Listings and calendars: Inside Airbnb, AirROI, AirDNA and re-saved copies.
    "listing_id": "id, room id, airbnb listing id, airbnb property id",
    "host_id": "airbnb host id",
    "latitude": "lat",
    "longitude": "lon, lng, long",
    # In Inside Airbnb's detailed files the plain `neighbourhood` is free text that hosts type.
    "neighbourhood": "neighbourhood_cleansed, neighborhood_cleansed, neighbourhood, neighborhood",
    "neighbourhood_group": (
        "neighbourhood_group_cleansed, neighborhood_group_cleansed, neighbourhood_group, "
        "neighborhood_group, borough"
    ),
    "price": "price per night, nightly price, nightly rate, log_price, ln_price",
    "currency": "currency code, account currency",
    "name": "listing name, listing title, title",
    "property_type": "listing type",
    "accommodates": "guests, max guests, person capacity, sleeps",
    "bathrooms": "baths",
    "extra_people": "extra guest fee, extra people fee",
    "minimum_nights": "min nights, minimum stay, min stay",
    "maximum_nights": "max nights, maximum stay, max stay",
    "instant_bookable": "instant book",
    "license": "licence",
    "number_of_reviews": "num reviews, review count, reviews count",
    "review_scores_rating": "rating overall, overall rating, rating",
    "review_scores_accuracy": "rating accuracy",
    "review_scores_cleanliness": "rating cleanliness",
    "review_scores_checkin": "rating checkin",
    "review_scores_communication": "rating communication",
    "review_scores_location": "rating location",
    "review_scores_value": "rating value",
    "host_is_superhost": "superhost, is superhost",
    "host_response_time": "response time",
    "host_response_rate": "response rate",
    "is_available": "available, is_available",
    # Hotels. The headers of metrics are in conversion/raw/platforms.toml.
    "stars": "star rating",
    "n_reviews": "number of reviews, num reviews, review count",
    "booking_value": "average booking value, avg. booking value",
}


def headers_of(name: str) -> tuple[str, ...]:
    usual = _HEADERS[name].split(", ") if name in _HEADERS else []
    return tuple(usual) if name in usual else (name, *usual)
