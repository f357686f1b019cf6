import json

import pytest
import shapely

from pricing_assets.errors import UserError
from pricing_assets.inputs.options import Options
from pricing_assets.listings.raw.geojson import read_shapes


def names(tmp_path, properties):
    geometry = shapely.geometry.mapping(shapely.box(0, 0, 1, 1))
    feature = {"type": "Feature", "properties": properties, "geometry": geometry}
    path = tmp_path / "areas.geojson"
    path.write_text(json.dumps({"type": "FeatureCollection", "features": [feature]}))
    return read_shapes(path, path.name, Options(), "city").table["neighbourhood"].to_pylist()


@pytest.mark.parametrize(
    ("properties", "name"),
    [
        ({"OBJECTID": 7, "AREA_NAME": "Annex", "AREA_CODE": "095"}, "Annex"),
        ({"ZCTA": "02134", "Shape_Area": 1.5}, "02134"),
        ({"name": "Annex", "AREA_DESC": "Near the university"}, "Annex"),
    ],
)
def test_a_lone_text_property_names_the_outlines(tmp_path, properties, name):
    assert names(tmp_path, properties) == [name]


def test_several_text_properties_need_a_setting(tmp_path):
    with pytest.raises(UserError, match="name it in pricing"):
        names(tmp_path, {"AREA_NAME": "Annex", "AREA_DESC": "Near the university"})
