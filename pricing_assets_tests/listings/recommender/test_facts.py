import numpy as np
import pandas as pd
import pytest

from pricing_assets.listings.raw.tables import MODELLED_LISTINGS
from pricing_assets.listings.recommender.facts import COLUMNS, facts_of
from pricing_assets.listings.recommender.terms import terms_of


def facts(**columns):
    blank = dict.fromkeys(MODELLED_LISTINGS.names) | {"room_type": "Private room"}
    return facts_of(pd.DataFrame([blank | columns]), pd.Timestamp("2024-06-01"))


def terms(kind, **columns):
    return dict(terms_of(facts(**columns).assign(east=0.0, north=0.0)))[kind].texts.to_pylist()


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
                "has_shared_bath": 1,
            },
        ),
        ("Home in Austin · 14 bedrooms · 10.5 baths", {"bedrooms": 14, "bathrooms": 10.5}),
        ("Condo in Austin · ★New · Studio · 1 bed · 1 bath", {"bedrooms": 0, "beds": 1}),
        ("Sunny Two-Bed flat, 6 pax", {"bedrooms": 2, "accommodates": 6}),
        ("Ático de tres habitaciones, 100 m²", {"bedrooms": 3, "square_feet": 1076}),
    ],
)
def test_titles_state_facts(title, expected):
    assert facts(name=title).iloc[0][list(expected)].to_dict() == pytest.approx(expected)


def test_a_column_wins_over_the_title():
    found = facts(name="3 bedrooms, 1 bath", bedrooms=2, bathrooms_text="2.5 baths").iloc[0]
    assert (found["bedrooms"], found["bathrooms"]) == (2, 2.5)


def test_old_and_new_ratings_are_on_one_scale():
    old = facts(review_scores_rating=90, review_scores_location=9)
    pd.testing.assert_frame_equal(old, facts(review_scores_rating=4.5, review_scores_location=4.5))


@pytest.mark.parametrize("amenities", ['{Wifi,"Hot tub"}', '["Wifi", "Hot tub"]'])
def test_old_and_new_amenities_are_the_same_terms(amenities):
    assert terms("amenity", amenities=amenities) == ["wifi", "hot tub"]


def test_a_price_in_a_title_is_no_term():
    assert terms("word", name="Loft $1,250 or 99€ <b>Café</b>") == ["loft", "or", "cafe"]


def test_dates_count_from_the_day_the_row_was_collected():
    review = pd.Timestamp("2024-05-01")
    assert facts(last_review=review)["last_review"][0] == 31
    assert facts(last_review=review, last_scraped=pd.Timestamp("2024-05-03"))["last_review"][0] == 2
    assert np.isnan(facts()["last_review"][0])
