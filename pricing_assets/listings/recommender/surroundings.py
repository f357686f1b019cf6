"""Where the city's listings are, and what they say about a place among them."""

AREAS = ["neighbourhood", "neighbourhood_group"]
