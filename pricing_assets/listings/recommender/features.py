"""What the recommender may know about a listing: an allow-list, by topic.

Availability and the numbers of reviews are not on it, nor is the rating for value. They result
from the price: a flat that asks too little sells out, and a model that saw its full calendar would
call the low price right.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pricing_assets.algorithms import cores
from pricing_assets.algorithms.arrays import Floats
from pricing_assets.listings.attributes.lets import is_monthly, shortest_stay
from pricing_assets.listings.attributes.sizes import BEDROOMS, GUESTS, with_sizes

MONOTONE_TOPICS = ("size", "quality", "amenities")
"""More of any number in these is plainly better. No other topic may depend on those numbers."""
TOPICS = (*MONOTONE_TOPICS, "kind", "location", "stay", "host", "fees", "wording")

_SIZE_COLUMNS = ("accommodates", "bedrooms", "beds", "bathrooms", "square_feet", "guests_included")
SIZES = (*_SIZE_COLUMNS, "has_own_bathroom")
RATINGS = ("review_scores_rating", "review_scores_cleanliness", "review_scores_location")
SHORTEST_STAYS = (
    "minimum_nights",
    "minimum_minimum_nights",
    "maximum_minimum_nights",
    "minimum_nights_avg_ntm",
)

_NUMBER_COLUMNS = {
    "size": _SIZE_COLUMNS,
    "quality": (*RATINGS, "host_is_superhost"),
    "stay": (*SHORTEST_STAYS, "maximum_nights"),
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
_LABEL_COLUMNS = {
    "kind": ("room_type", "property_type", "license"),
    "location": ("neighbourhood", "neighbourhood_group"),
    "stay": ("instant_bookable", "cancellation_policy"),
    "host": ("host_response_time",),
}
_DATE_COLUMNS = {"quality": ("last_review",), "host": ("host_since",)}
_DERIVED_NUMBERS = {
    "size": ("has_own_bathroom",),
    "stay": ("is_monthly",),
    "wording": ("title_length", "title_capitals", "description_length"),
}
_DERIVED_LABELS = {
    "stay": ("stay_level",),
    "host": ("portfolio_level",),
    "wording": ("sizes_in_title",),
}


def _topic_of(*groups: Mapping[str, tuple[str, ...]]) -> dict[str, str]:
    return {name: topic for group in groups for topic, names in group.items() for name in names}


NUMBERS = _topic_of(_NUMBER_COLUMNS, _DATE_COLUMNS, _DERIVED_NUMBERS)
LABELS = _topic_of(_LABEL_COLUMNS, _DERIVED_LABELS)
TEXTS = {"name": "wording", "description": "wording", "amenities": "amenities"}
"""These three give the topic of each feature."""
COLUMNS = (*_topic_of(_NUMBER_COLUMNS, _DATE_COLUMNS, _LABEL_COLUMNS), *TEXTS, "bathrooms_text")
"""The only columns whose values reach a model, beside the coordinates. None holds a price."""

_NUMBER_WORDS = ("one|una?", "two|dos", "three|tres", "four|cuatro", "five|cinco", "six|seis")
# Around 2023 Airbnb replaced titles by "Condo in Austin · ★4.8 · 2 bedrooms · 3 beds · 1 bath".
_GENERATED = r"^(?P<found>[^·]+?) in [^·]+ · .*\b(?:bed|bath|studio)"
_GENERATED_DETAILS = r"^[^·]+? in |·.*"
_SIZE_PHRASES = (
    r"\b\d{1,4}(?:\.\d)?[ -]*(?:full |shared |private )?"
    rf"(?:{BEDROOMS}|(?:bed|bath|person|guest|sq)\pL*|ba|pax|people|ppl|m2|mts|sf|ft)\b"
    rf"|\b{GUESTS} \d\d?\b|studio|★ ?\d\.\d+"
)
_DECIMAL = r"(?P<found>\d+(?:\.\d+)?)"
_POOR_RATING = 3
_DAY = np.timedelta64(1, "D")
_SQUARE_FEET_PER_METRE = 10.76
_ROWS_AT_ONCE = 12_500  # Arrow searches text on one thread, but frees the GIL


def features_of(listings: pd.DataFrame) -> pd.DataFrame:
    """NUMBERS as floats, LABELS, and TEXTS in plain form. What a listing does not state is null."""
    starts = range(0, max(len(listings), 1), _ROWS_AT_ONCE)
    parts = cores.in_parallel(lambda at: _features(listings.iloc[at : at + _ROWS_AT_ONCE]), starts)
    return parts[0] if len(parts) == 1 else pd.concat(parts)


def _features(listings: pd.DataFrame) -> pd.DataFrame:
    title = _with_digits(_plain(listings["name"]))
    kind = _found(title, _GENERATED)
    is_own_title = kind.isna()
    # In a host's own title, "2 bed" means two bedrooms.
    title = title.mask(is_own_title, title.str.replace(r"(\d) ?-?bed\b", r"\1 br", regex=True))
    baths = _plain(listings["bathrooms_text"]).fillna(_found(title, r"· (?P<found>[^·]*bath)"))

    numbers = listings[list(_topic_of(_NUMBER_COLUMNS))].astype(float)
    in_title = _sizes_in(title)
    numbers = numbers.fillna(
        {
            "bathrooms": _number(baths.str.replace("half-", "0.5 "), _DECIMAL),
            "review_scores_rating": _number(title, r"★ ?(?P<found>\d\.\d+)"),
        }
    )
    numbers[in_title.columns] = numbers[in_title.columns].fillna(in_title)
    rating, *scores = RATINGS
    # Older files rate out of 100 overall, and out of 10 for each aspect.
    is_out_of_100 = numbers[rating] >= 20
    numbers.loc[is_out_of_100, rating] /= 20
    # An aspect of 5 or less is out of 10 only beside a poor rating. Beside 95, a 4.8 is out of 5.
    is_poor = is_out_of_100 & (numbers[rating] <= _POOR_RATING)
    numbers.loc[is_poor | (numbers[scores] >= 6).any(axis=1), scores] /= 2
    numbers["host_is_superhost"] = numbers["host_is_superhost"].fillna(0)

    labels = {name: listings[name].astype("str") for name in _topic_of(_LABEL_COLUMNS)}
    labels["property_type"] = labels["property_type"].fillna(kind)
    # A licence's number is noise, but its letters tell a tourist flat from an exempt one.
    labels["license"] = _found(_plain(labels["license"]), r"^[^a-z]*(?P<found>[a-z]{0,4})")

    # Sizes count as numbers only. As words, "3br" could be worth less than "2br".
    wording = title.where(is_own_title, title.str.replace(_GENERATED_DETAILS, "", regex=True))
    wording = wording.str.replace(_SIZE_PHRASES, " ", regex=True)
    capitals = listings["name"].astype("str").str.replace(f"(?i){_SIZE_PHRASES}", "", regex=True)
    description = _plain(listings["description"])
    # "2 baths" are a guest's own. A title says so only with "private bath".
    bath_words = baths.fillna(_found(title, r"(?P<found>private|shared) (?:half-)?bath"))
    return numbers.assign(
        **labels,
        **{name: _day_numbers(listings[name]) for name in _topic_of(_DATE_COLUMNS)},
        name=wording,
        description=description,
        amenities=listings["amenities"].astype("str"),
        has_own_bathroom=1.0
        - bath_words.str.contains("shared").astype(float).mask(bath_words.isna()),
        # Whether the count is stated, and never how high it is.
        states_reviews=listings["number_of_reviews"].notna(),
        is_monthly=is_monthly(numbers).astype(float).where(shortest_stay(numbers).notna()),
        shortest_stay=shortest_stay(numbers).round(),
        stay_level=numbers["minimum_nights"].round(),
        portfolio_level=np.floor(np.log2(1 + numbers["calculated_host_listings_count"])),
        # Which sizes it names, a bit for each, and never how large they are.
        sizes_in_title=(in_title.notna() @ 2.0 ** np.arange(in_title.shape[1])).where(
            is_own_title & title.notna()
        ),
        title_length=wording.where(is_own_title).str.len(),
        title_capitals=capitals.where(is_own_title).str.count("[A-Z]"),
        description_length=description.str.len(),
    )


def _sizes_in(title: pd.Series) -> pd.DataFrame:
    metres = _number(title, r"\b(?P<found>\d{2,3}) ?(?:m2|sqm|mts)")
    stated = {
        # Only a generated title can be believed when it claims ten or more.
        "bedrooms": _number(title, r"· (?P<found>\d+) bedroom"),
        "bathrooms": np.nan,
        "beds": _number(title, r"\b(?P<found>\d\d?) beds?\b"),
        "accommodates": _number(title, r"\b(?P<found>\d\d?) ?(?:pax|people|guests|person|ppl)"),
        "square_feet": (metres * _SQUARE_FEET_PER_METRE).fillna(
            _number(title, r"\b(?P<found>\d{3,4}) ?(?:sq|sf|ft)")
        ),
    }
    return with_sizes(pd.DataFrame(stated | {"name": title})).drop(columns="name")


def _with_digits(titles: pd.Series) -> pd.Series:
    # Most titles spell out no number, and one search is quicker than six replacements.
    has_number = titles.str.contains(rf"\b(?:{'|'.join(_NUMBER_WORDS)})\b")
    changed = titles.where(has_number)
    for digit, words in enumerate(_NUMBER_WORDS, start=1):
        changed = changed.str.replace(rf"\b(?:{words})\b", str(digit), regex=True)
    return changed.where(has_number, titles)


def _day_numbers(dates: pd.Series) -> Floats:
    return np.asarray(pd.to_datetime(dates).to_numpy("datetime64[D]").view("timedelta64[D]") / _DAY)


def _plain(texts: pd.Series) -> pd.Series:
    """In lower case, without accents, HTML tags or sums of money, which may be the price."""
    if texts.isna().all():  # compiling the patterns would be a good part of one quote's time
        return texts.astype("str")
    plain = pc.utf8_lower(pc.utf8_normalize(pa.array(texts.astype("str")), "NFKD"))
    plain = pc.replace_substring_regex(plain, r"\p{Mn}", "")
    plain = pc.replace_substring_regex(plain, r"<[^<>]*>|\p{Sc} ?\d[\d.,]*|\d[\d.,]* ?\p{Sc}", " ")
    return pd.Series(plain, texts.index, dtype="str")


def _found(texts: pd.Series, pattern: str) -> pd.Series:
    if texts.isna().all():
        return texts.astype("str")
    found = pc.struct_field(pc.extract_regex(pa.array(texts), pattern), "found")
    return pd.Series(found, texts.index, dtype="str")


def _number(texts: pd.Series, pattern: str) -> pd.Series:
    return _found(texts, pattern).astype(float)
