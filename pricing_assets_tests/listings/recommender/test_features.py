import pandas as pd
import pytest

from pricing_assets.listings.raw.tables import MODELLED_LISTINGS
from pricing_assets.listings.recommender.amenities import amenities_of
from pricing_assets.listings.recommender.features import COLUMNS, features_of
from pricing_assets.listings.recommender.terms import wording_of


def features(**columns):
    blank = dict.fromkeys(MODELLED_LISTINGS.names) | {"room_type": "Private room"}
    return features_of(pd.DataFrame([blank | columns]))


def words(title):
    return wording_of(features(name=title))["word"].texts.to_pylist()


def test_no_column_that_holds_a_price_is_allowed():
    assert set(COLUMNS) <= set(MODELLED_LISTINGS.names)
    assert not [name for name in COLUMNS if "price" in name or "revenue" in name]


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        (
            "Tiny home in Austin · ★4.67 · 2 bedrooms · 3 beds · 1.5 shared baths",
            {
                "property_type": "tiny home",
                "review_scores_rating": 4.67,
                "bedrooms": 2,
                "beds": 3,
                "bathrooms": 1.5,
                "has_own_bathroom": 0,
            },
        ),
        ("Home in Austin · 14 bedrooms · 10.5 baths", {"bedrooms": 14, "bathrooms": 10.5}),
        ("Condo in Austin · ★New · Studio · 1 bed · 1 bath", {"bedrooms": 0, "beds": 1}),
        ("Sunny Two-Bed flat, 6 pax", {"bedrooms": 2, "accommodates": 6}),
        ("Ático de tres habitaciones, 100 m²", {"bedrooms": 3, "square_feet": 1076}),
    ],
)
def test_titles_state_sizes(title, expected):
    assert features(name=title).iloc[0][list(expected)].to_dict() == pytest.approx(expected)


def test_which_sizes_a_title_names_is_wording_whatever_the_columns_say():
    def named(title, **columns):
        return features(name=title, **columns).loc[0, "sizes_in_title"]

    assert len({named(title) for title in ("Loft", "2BR loft", "Loft for 4", "2BR for 4")}) == 4
    assert named("Loft", bedrooms=3, accommodates=6, bathrooms_text="2 baths") == named("Loft")
    assert pd.isna(named(None))


def test_a_column_wins_over_the_title():
    found = features(name="3 bedrooms, 1 bath", bedrooms=2, bathrooms_text="2.5 baths").iloc[0]
    assert (found["bedrooms"], found["bathrooms"]) == (2, 2.5)


@pytest.mark.parametrize(
    ("text", "expected"),
    [("1 private bath", [1, 1]), ("2 baths", [2, 1]), ("Shared half-bath", [0.5, 0])],
)
def test_a_bathroom_is_a_guests_own_unless_it_is_shared(text, expected):
    assert (
        features(bathrooms_text=text).loc[0, ["bathrooms", "has_own_bathroom"]].tolist() == expected
    )


@pytest.mark.parametrize(
    ("stated", "out_of_5"), [((90, 9), (4.5, 4.5)), ((40, 4), (2, 2)), ((95, 4.8), (4.75, 4.8))]
)
def test_old_and_new_ratings_are_on_one_scale(stated, out_of_5):
    old, new = (
        features(review_scores_rating=overall, review_scores_location=location)
        for overall, location in (stated, out_of_5)
    )
    pd.testing.assert_frame_equal(old, new)


@pytest.mark.parametrize("amenities", ['{Wifi,"Hot tub"}', '["Wifi", "Hot tub"]'])
def test_old_and_new_amenities_are_the_same_terms(amenities):
    assert amenities_of(pd.Series([amenities])).texts.to_pylist() == ["Wifi", "Hot tub"]


def test_a_price_in_a_title_is_no_term():
    assert words("Loft $1,250 or 99€ <b>Café</b>") == ["loft", "or", "cafe"]


@pytest.mark.parametrize(
    ("item", "name"),
    [
        ("Private hot tub - available all year, open 24 hours", "Hot tub"),
        ("Shared outdoor pool", "Pool"),
        ("Pool table", "pool table"),
        ("Pool view", "pool view"),
        ("Hair dryer", "hair dryer"),
        (r"Free washer \u2013\u00a0In unit", "Washer"),
        ("Free washer – In unit", "Washer"),
        ("Dishwasher", "Dishwasher"),
        (r"55\" HDTV with Netflix, Roku", "TV"),
        ("Kitchenette", "kitchenette"),
    ],
)
def test_an_amenity_is_known_by_any_of_its_spellings(item, name):
    assert amenities_of(pd.Series([f'["{item}"]'])).texts.to_pylist() == [name]


@pytest.mark.parametrize(
    ("smaller", "larger"),
    [
        ("Sunny 1BR loft, sleeps 2", "Sunny 3BR loft, sleeps 10"),
        ("Loft for 2, 1 large bedroom", "Loft for 6, 3 large bedrooms"),
        ("Sunny studio, 1 bath", "Sunny two bedrooms, 2.5 baths"),
        ("Home in Austin · ★New · 1 bed · 1 bath", "Home in Austin · ★4.9 · 2 beds · 2 baths"),
    ],
)
def test_a_size_or_rating_in_a_title_is_no_part_of_its_wording(smaller, larger):
    wording = ["name", "title_length", "title_capitals", "sizes_in_title"]
    pd.testing.assert_frame_equal(features(name=smaller)[wording], features(name=larger)[wording])
