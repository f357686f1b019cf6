import numpy as np
import pandas as pd
import pytest

from pricing_assets.listings.attributes.sizes import SIZES, with_sizes

NONE = np.nan


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Home in Austin · ★4.9 · 3 bedrooms · 4 beds · 2.5 baths", [3, 2.5, NONE]),
        ("Sunny 2BR/1BA, sleeps up to 6", [2, 1, 6]),
        ("Cosy STUDIO", [0, NONE, NONE]),
        ("Piso de 4 habitaciones", [4, NONE, NONE]),
        ("5 blocks from the 7 bridge, up to 30 days", [NONE] * 3),
        ("3 separate bedrooms, for 5", [3, NONE, 5]),
        ("Piso 2 rooms para 4", [2, NONE, 4]),
        ("Bright 1.5 BR", [1, NONE, NONE]),
        ("Private room in a sunny 3BR, 2 baths", [NONE, 2, NONE]),
        ("1BR in 4BR loft", [1, NONE, NONE]),
        ("Private room in Austin · 2 bedrooms · 1 bath", [2, 1, NONE]),
        ("Sublet for 2-3 months", [NONE] * 3),
        ("Perfect for 4th of July", [NONE] * 3),
        ("Big room for 45", [NONE] * 3),
        (None, [NONE] * 3),
    ],
)
def test_sizes_are_read_from_the_title(title, expected):
    listings = pd.DataFrame({"name": title, **dict.fromkeys(SIZES, NONE)}, index=[7])
    np.testing.assert_array_equal(with_sizes(listings).loc[7, list(SIZES)].tolist(), expected)


def test_a_stated_size_wins_over_the_title():
    listings = pd.DataFrame({"name": ["Room in a 4 bedroom flat"], **dict.fromkeys(SIZES, 1.0)})
    assert with_sizes(listings)["bedrooms"].tolist() == [1]
