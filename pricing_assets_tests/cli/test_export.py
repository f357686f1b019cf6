import csv
import datetime as dt
import json

import duckdb
import openpyxl
import pyarrow.parquet as pq
import pytest
import shapely
from pyproj import Geod

from pricing_assets.cli.export import QueryResult, export
from pricing_assets.errors import UserError
from pricing_assets_tests.product import pricing, query

ROWS = """
    SELECT * FROM (VALUES
        ('=1+1', -2.5, DATE '2023-08-11', 1234567890123456789, [1, 2], 30.25, -97.75),
        ('http://example.com', 'NaN'::DOUBLE, NULL, 7, NULL, NULL, NULL)
    ) AS t("@title", gap, day, id, list, latitude, longitude)
"""


def exported(tmp_path, name, sql=ROWS):
    with duckdb.connect() as connection:
        export(QueryResult(connection, connection.sql(sql)), tmp_path / name)
    return tmp_path / name


def test_csv_keeps_text_from_becoming_a_formula(tmp_path):
    header, first, _ = csv.reader(exported(tmp_path, "a.csv").read_text().splitlines())
    assert header[0] == "'@title"
    assert first[:5] == ["'=1+1", "-2.5", "2023-08-11", "1234567890123456789", "[1, 2]"]


def test_a_workbook_has_typed_cells_and_no_formula_or_link(tmp_path):
    sheet = openpyxl.load_workbook(exported(tmp_path, "a.XLSX")).active
    assert [[cell.value for cell in row[:5]] for row in sheet.iter_rows(min_row=2)] == [
        ["=1+1", -2.5, dt.datetime(2023, 8, 11), "1234567890123456789", "[1, 2]"],
        ["http://example.com", "nan", None, 7, None],
    ]
    assert not any(cell.data_type == "f" or cell.hyperlink for row in sheet for cell in row)


def test_parquet_keeps_values_and_types(tmp_path):
    file = exported(tmp_path, "it's.parquet")
    assert str(duckdb.read_parquet(str(file)).fetchall()) == str(duckdb.sql(ROWS).fetchall())


def test_geojson_has_points_and_is_strict_json(tmp_path):
    text = exported(tmp_path, "a.geojson").read_text()
    first, second = json.loads(text, parse_constant=pytest.fail)["features"]
    assert first["geometry"] == {"type": "Point", "coordinates": [-97.75, 30.25]}
    assert first["properties"]["day"] == "2023-08-11"
    assert second["geometry"] is second["properties"]["gap"] is None


def test_map_cells_become_squares_that_tile(sample_home, tmp_path):
    pricing(sample_home, "sql", "FROM kriging_grid", "--out", tmp_path / "map.geojson")
    cells = shapely.get_parts(shapely.from_geojson((tmp_path / "map.geojson").read_text()))
    [(count, side)] = query(sample_home, "SELECT count(*), max(cell_size_m) FROM kriging_grid")
    assert len(cells) == count
    area, _ = Geod(ellps="sphere").geometry_area_perimeter(cells[0])
    assert area == pytest.approx(side**2, rel=1e-3)  # positive, so counterclockwise
    assert shapely.union_all(cells[:300]).area == pytest.approx(
        sum(shapely.area(cells[:300])), 0.01
    )


@pytest.mark.parametrize(
    ("name", "sql", "message"),
    [
        ("a.txt", "SELECT 1", r"\.csv, \.parquet"),
        ("a.geojson", "SELECT 1", "latitude and longitude"),
        ("a.geojson", "SELECT 1 AS a, 2 AS A", "Rename one a"),
        ("a.xlsx", "FROM range(1048576)", "1,048,575 rows"),
        ("a.xlsx", "SELECT repeat('x', 40000) AS long", "Row 1: long"),
    ],
)
def test_a_refused_export_leaves_the_earlier_file(tmp_path, name, sql, message):
    (tmp_path / name).write_text("earlier")
    with pytest.raises(UserError, match=message):
        exported(tmp_path, name, sql)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_parquet_keeps_every_digit_of_a_sum(tmp_path):
    sql = "SELECT sum(n) AS total, [{'a': sum(n)}] AS nested FROM (VALUES (%d)) AS t(n)"
    file = exported(tmp_path, "a.parquet", sql % (2**53 + 1))
    assert pq.read_table(file).to_pylist() == [{"total": 2**53 + 1, "nested": [{"a": 2**53 + 1}]}]


def test_a_workbook_holds_as_text_what_a_cell_would_alter(tmp_path):
    sql = "SELECT 12345678901234.5678, 0.1234567890123456789, 1.25::DECIMAL(38, 20), "
    sql += "DATE '1850-01-02'"
    sheet = openpyxl.load_workbook(exported(tmp_path, "a.xlsx", sql)).active
    expected = ["12345678901234.5678", "0.1234567890123456789", 1.25, "1850-01-02"]
    assert [cell.value for cell in sheet[2]] == expected


def features(tmp_path, sql):
    text = exported(tmp_path, "a.geojson", sql).read_text()
    return json.loads(text, parse_constant=pytest.fail)["features"]


def test_nested_numbers_that_json_lacks_become_null(tmp_path):
    sql = "SELECT 1 AS latitude, 2 AS longitude, [{'a': 'inf'::FLOAT}], [1, 'nan'::DOUBLE] AS b"
    [feature] = features(tmp_path, sql)
    assert list(feature["properties"].values())[2:] == [[{"a": None}], [1, None]]


def test_outlines_run_counterclockwise_and_their_holes_clockwise(tmp_path):
    outline = shapely.Polygon(
        shapely.box(0, 0, 3, 3, ccw=False).exterior, [shapely.box(1, 1, 2, 2).exterior]
    )
    sql = f"SELECT unnest(['{shapely.to_geojson(outline)}', NULL]) AS geometry"
    first, second = features(tmp_path, sql)
    outer, hole = map(shapely.LinearRing, first["geometry"]["coordinates"])
    assert outer.is_ccw
    assert not hole.is_ccw
    assert second["geometry"] is None


@pytest.mark.parametrize("longitude", [179.999, -179.999])
def test_a_cell_is_cut_at_the_antimeridian(tmp_path, longitude):
    sql = f"SELECT -16.8 AS latitude, {longitude} AS longitude, 1000 AS cell_size_m"
    cell = shapely.geometry.shape(features(tmp_path, sql)[0]["geometry"])
    assert (cell.bounds[0], cell.bounds[2], len(cell.geoms)) == (-180, 180, 2)
    assert Geod(ellps="sphere").geometry_area_perimeter(cell)[0] == pytest.approx(1e6, rel=1e-3)
