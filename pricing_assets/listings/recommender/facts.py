"""What the recommender may know about a listing: an allow-list, by the topic that explains it."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pricing_assets.listings.sizes import LONG_LET_NIGHTS, with_sizes

TOPICS = (
    "kind",
    "size",
    "location",
    "stay",
    "availability",
    "reviews",
    "host",
    "fees",
    "wording",
    "amenities",
)

_SCORES = tuple(f"review_scores_{name}" for name in ("cleanliness", "location", "value"))
_NUMBERS = {
    "size": ("accommodates", "bedrooms", "beds", "bathrooms", "square_feet", "guests_included"),
    "stay": (
        "minimum_nights",
        "maximum_nights",
        "minimum_minimum_nights",
        "maximum_minimum_nights",
        "minimum_nights_avg_ntm",
    ),
    "availability": ("availability_30", "availability_60", "availability_90", "availability_365"),
    "reviews": (
        "number_of_reviews",
        "number_of_reviews_ltm",
        "number_of_reviews_l30d",
        "reviews_per_month",
        "estimated_occupancy_l365d",
        "review_scores_rating",
        *_SCORES,
    ),
    "host": (
        "calculated_host_listings_count",
        "calculated_host_listings_count_entire_homes",
        "calculated_host_listings_count_private_rooms",
        "host_listings_count",
        "host_response_rate",
        "host_acceptance_rate",
    ),
    "fees": ("cleaning_fee", "security_deposit", "extra_people"),
}
_DATES = {"reviews": ("first_review", "last_review"), "host": ("host_since",)}
_LABELS = {
    "kind": ("room_type", "property_type", "license"),
    "location": ("neighbourhood", "neighbourhood_group"),
    "stay": ("instant_bookable", "cancellation_policy"),
    "host": ("host_is_superhost", "host_response_time"),
}
_TEXTS = {
    "size": ("bathrooms_text",),
    "wording": ("name", "description"),
    "amenities": ("amenities",),
}
_DERIVED = {
    "stay": ("long_let",),
    "size": ("has_shared_bath", "bathrooms_per_guest", "guests_per_bedroom"),
    "reviews": ("months_reviewed",),
    "wording": ("title_length", "title_capitals", "description_length"),
    "amenities": ("amenity_count",),
}


def _topic_of(*kinds: dict[str, tuple[str, ...]]) -> dict[str, str]:
    return {name: topic for kind in kinds for topic, names in kind.items() for name in names}


COLUMNS = _topic_of(_NUMBERS, _DATES, _LABELS, _TEXTS)
"""The only columns of a listing that reach a model, beside its coordinates. None holds a price."""
TOPIC_OF = COLUMNS | _topic_of(_DERIVED)
LABELS = (*_topic_of(_LABELS), "long_let")
NUMBERS = tuple(name for name in TOPIC_OF if name not in (*LABELS, *_topic_of(_TEXTS)))

_NUMBER_WORDS = ("one|una?", "two|dos", "three|tres", "four|cuatro", "five|cinco", "six|seis")
# Around 2023 Airbnb replaced titles by "Condo in Austin · ★4.8 · 2 bedrooms · 3 beds · 1 bath".
_GENERATED = r"^(?P<found>[^·]+?) in [^·]+ · .*\b(?:bed|bath|studio)"
_GENERATED_FACTS = r"^[^·]+? in |[\d.]+(?: bedrooms?| beds?| baths?)?|studio"
_SQUARE_FEET_PER_METRE = 10.76


def facts_of(listings: pd.DataFrame, today: pd.Timestamp) -> pd.DataFrame:
    """NUMBERS as floats (dates as days before `today`), and LABELS and plain texts as strings."""
    title = _plain(listings["name"])
    for digit, words in enumerate(_NUMBER_WORDS, start=1):
        title = title.str.replace(rf"\b(?:{words})\b", str(digit), regex=True)
    kind = _found(title, _GENERATED)
    # In a host's own title, "2 bed" means two bedrooms.
    title = title.where(kind.notna(), title.str.replace(r"(\d) ?-?bed\b", r"\1 br", regex=True))
    baths = _plain(listings["bathrooms_text"])

    facts = listings[list(_topic_of(_NUMBERS))].astype(float)
    facts["bathrooms"] = facts["bathrooms"].fillna(_number(baths, r"(?P<found>\d+(?:\.\d+)?)"))
    _add_from_title(facts, title)
    facts = with_sizes(facts.assign(name=title))
    is_out_of_100 = facts["review_scores_rating"] > 5
    facts.loc[is_out_of_100, "review_scores_rating"] /= 20
    facts.loc[is_out_of_100, list(_SCORES)] /= 2
    seen = pd.to_datetime(listings["last_scraped"]).fillna(today)
    dates = {
        name: (seen - pd.to_datetime(listings[name])).dt.days.clip(lower=0).astype(float)
        for name in _topic_of(_DATES)
    }
    labels = {name: listings[name].astype("str") for name in _topic_of(_LABELS)}
    labels["property_type"] = labels["property_type"].fillna(kind)
    # A licence's number is noise, but its letters tell a tourist flat from an exempt one.
    labels["license"] = _found(_plain(labels["license"]), r"^[^a-z]*(?P<found>[a-z]{0,4})")
    labels["long_let"] = labels["room_type"].where(facts["minimum_nights"] >= LONG_LET_NIGHTS)
    amenities, description = _plain(listings["amenities"]), _plain(listings["description"])
    bathroom_words = title.fillna("") + baths.fillna("")
    return facts.assign(
        **dates,
        **labels,
        name=title.where(kind.isna(), title.str.replace(_GENERATED_FACTS, " ", regex=True)),
        description=description,
        amenities=amenities,
        has_shared_bath=bathroom_words.str.contains("shared (?:half-)?bath").astype(float),
        bathrooms_per_guest=facts["bathrooms"] / facts["accommodates"].clip(lower=1),
        guests_per_bedroom=facts["accommodates"] / facts["bedrooms"].clip(lower=1),
        months_reviewed=facts["number_of_reviews"] / facts["reviews_per_month"].replace(0, np.nan),
        title_length=title.where(kind.isna()).str.len(),
        title_capitals=listings["name"].astype("str").where(kind.isna()).str.count("[A-Z]"),
        description_length=description.str.len(),
        amenity_count=amenities.str.count(","),
    )


def _add_from_title(facts: pd.DataFrame, title: pd.Series) -> None:
    metres = _number(title, r"\b(?P<found>\d{2,3}) ?(?:m2|sqm|mts)")
    stated = {
        # Only a generated title can be believed when it claims ten or more.
        "bedrooms": _number(title, r"· (?P<found>\d+) bedroom"),
        "bathrooms": _number(title, r"· (?P<found>\d+(?:\.\d)?) bath"),
        "beds": _number(title, r"\b(?P<found>\d\d?) beds?\b"),
        "accommodates": _number(title, r"\b(?P<found>\d\d?) ?(?:pax|people|guests|person|ppl)"),
        "review_scores_rating": _number(title, r"★ ?(?P<found>\d\.\d+)"),
        "square_feet": (metres * _SQUARE_FEET_PER_METRE).fillna(
            _number(title, r"\b(?P<found>\d{3,4}) ?(?:sq|sf|ft)")
        ),
    }
    for name, values in stated.items():
        facts[name] = facts[name].fillna(values)


def _plain(texts: pd.Series) -> pd.Series:
    """In lower case, without accents, HTML tags or sums of money, which may be the price."""
    plain = pc.utf8_lower(pc.utf8_normalize(pa.array(texts.astype("str")), "NFKD"))
    plain = pc.replace_substring_regex(plain, r"\p{Mn}", "")
    plain = pc.replace_substring_regex(plain, r"<[^<>]*>|\p{Sc} ?\d[\d.,]*|\d[\d.,]* ?\p{Sc}", " ")
    return pd.Series(plain, texts.index, dtype="str")


def _found(texts: pd.Series, pattern: str) -> pd.Series:
    found = pc.struct_field(pc.extract_regex(pa.array(texts), pattern), "found")
    return pd.Series(found, texts.index, dtype="str")


def _number(texts: pd.Series, pattern: str) -> pd.Series:
    return _found(texts, pattern).astype(float)
