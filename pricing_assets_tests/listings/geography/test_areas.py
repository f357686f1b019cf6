import json

import numpy as np
import pandas as pd

from pricing_assets.listings.geography.areas import with_areas

COLUMNS = ["latitude", "longitude", "neighbourhood", "neighbourhood_group"]
CITY = pd.DataFrame([(1.0, 1.0, "Hill", "North"), (1.0, 1.1, "Quay", "South")], columns=COLUMNS)


def areas(rows, known=CITY, shapes=None):
    found = with_areas(pd.DataFrame(rows, columns=COLUMNS), known, shapes)
    return found[COLUMNS[2:]].fillna("").to_numpy().tolist()


def test_a_known_name_is_kept_in_the_citys_spelling_and_brings_its_group():
    assert areas([(1.0, 1.0, " QUAY", None)]) == [["Quay", "South"]]


def test_a_missing_or_unknown_name_comes_from_the_nearest_listing():
    rows = [(1.0, 1.09, None, None), (1.0, 1.01, "Atlantis", "Sea"), (np.nan, np.nan, None, None)]
    assert areas(rows) == [["Quay", "South"], ["Hill", "North"], ["", ""]]


def test_a_shape_wins_over_the_nearest_listing():
    ring = [[1.02, 0.9], [1.2, 0.9], [1.2, 1.1], [1.02, 1.1], [1.02, 0.9]]
    geometry = json.dumps({"type": "Polygon", "coordinates": [ring]})
    shapes = pd.DataFrame([("Quay", None, geometry)], columns=[*COLUMNS[2:], "geometry"])
    rows = [(1.0, 1.03, None, None), (1.0, 1.01, None, None)]
    assert areas(rows, shapes=shapes) == [["Quay", "South"], ["Hill", "North"]]


def test_a_level_that_the_city_never_names_stays_empty():
    known = CITY.assign(neighbourhood_group=None)
    assert areas([(1.0, 1.0, None, "North")], known) == [["Hill", ""]]
