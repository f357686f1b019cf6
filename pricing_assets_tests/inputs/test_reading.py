"""The same table, saved in the ways that people save it, gives the same rows."""

import csv
import gzip
import re
import tomllib
import zipfile
from datetime import date, datetime
from decimal import Decimal
from io import BytesIO

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pricing_assets.conversion.raw.layout import HOTELS, MARKET_LAYOUTS, METRICS
from pricing_assets.conversion.raw.settings import MarketReading
from pricing_assets.errors import UserError
from pricing_assets.inputs import decoding, delimited
from pricing_assets.inputs.headers import HeaderSearch
from pricing_assets.inputs.options import Options
from pricing_assets.inputs.reading import naming, parse_file
from pricing_assets.listings.raw.layout import CITY_LAYOUTS, LISTINGS
from pricing_assets.listings.raw.settings import ListingsReading
from pricing_assets_tests.inputs import samples
from pricing_assets_tests.inputs.samples import as_text, save, with_column, without_column

NUMBERS = ("latitude", "longitude", "price", "n_clickouts", "n_reviews", "stars", "rating")
DATES = ("last_review", "ymd")


def respelled(rows, number=str, day=str):
    def cell(name, text):
        if text and name in NUMBERS:
            return number(float(text))
        return day(date.fromisoformat(text)) if text and name in DATES else text

    return [rows[0], *([*map(cell, rows[0], row)] for row in rows[1:])]


def grouped(value):
    return f"{value:,f}".rstrip("0").rstrip(".")


def continental(value):
    return grouped(value).translate(str.maketrans(".,", ",."))


def zipped(**members):
    buffer = BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for number, row in enumerate(rows, 1):
            for position, value in enumerate(row, 1):
                if (cell := sheet.cell(number, position, value)).data_type == "f":
                    cell.data_type = "s"
    book.save(buffer := BytesIO())
    return buffer.getvalue()


def typed(rows):
    return [
        [None if cell == "" else cell for cell in row]
        for row in respelled(rows, float, lambda d: d)
    ]


def parquet(rows):
    return (
        pd.DataFrame(typed(rows)[1:], columns=rows[0]).astype({rows[0][1]: "category"}).to_parquet()
    )


def padded(rows):
    return "".join(", ".join(as_text([[c]])[:-1] if c else "" for c in row) + "\n" for row in rows)


WAYS = {
    "semicolons and decimal commas": lambda rows: as_text(respelled(rows, continental), ";"),
    "thousands commas": lambda rows: as_text(respelled(rows, grouped)),
    "tabs in UTF-16": lambda rows: as_text(rows, "\t").encode("utf-16"),
    "a BOM": lambda rows: as_text(rows).encode("utf-8-sig"),
    "a Windows code page": lambda rows: as_text(rows, lineterminator="\r\n").encode("cp1252"),
    "old Mac line ends": lambda rows: as_text(rows).replace("\n", "\r"),
    "no last line end": lambda rows: as_text(rows)[:-1],
    "all quoted": lambda rows: as_text(rows, quoting=csv.QUOTE_ALL),
    "a space after separators": padded,
    "worded headers": lambda rows: [
        [f" {h.replace('_', ' ').title()} " for h in rows[0]],
        *rows[1:],
    ],
    "title rows": lambda rows: 'sep=,\n"Export, 5\n\n' + as_text(rows),
    "blank rows": lambda rows: [*rows[:2], [], ["  "], [""] * len(rows[0]), *rows[2:], []],
    "an index column": lambda rows: [[at or "", *row] for at, row in enumerate(rows)],
    "reversed columns": lambda rows: [row[::-1] for row in rows],
    "separators after the rows": lambda rows: [rows[0], *([*row, ""] for row in rows[1:])],
    "separators after the header": lambda rows: [[*rows[0], ""], *rows[1:]],
    "day first": lambda rows: respelled(rows, day="{:%d/%m/%Y}".format),
    "month first": lambda rows: respelled(rows, day="{:%m/%d/%y}".format),
    "gzip": lambda rows: gzip.compress(as_text(rows).encode()),
    "zip": lambda rows: zipped(
        **{"a/data.csv": as_text(rows), "__MACOSX/._data.csv": "\0", "notes.txt": "Hello"}
    ),
    "gzip in a zip": lambda rows: zipped(**{"d.csv.gz": gzip.compress(as_text(rows).encode())}),
    "a later sheet": lambda rows: workbook(
        notes=[["hotel_id"]], data=[["Title"], [], *typed(rows)]
    ),
    "a workbook of text": lambda rows: workbook(data=respelled(rows, grouped)),
    "parquet": parquet,
}
ENDINGS = {
    ".csv.gz": ["gzip", "cut-off gzip", "not what its ending says"],
    ".zip": ["zip", "gzip in a zip", "cut-off zip", "a zip of other things"],
    ".xlsx": ["a later sheet", "a workbook of text", "cut-off workbook", "a stray far cell"],
    ".parquet": ["parquet", "cut-off parquet"],
    ".xls": ["an old workbook"],
}


def ending_of(case):
    return next((ending for ending, cases in ENDINGS.items() if case in cases), ".csv")


@pytest.fixture
def read(tmp_path):
    def read(content, layout=LISTINGS, ending=".csv", **options):
        path = save(tmp_path / f"given{ending}", content)
        with naming(path, path.name):
            return parse_file(path, [layout], Options(**options), path.name, "San José")

    return read


def values(rows):
    return rows.table().drop_columns(["source_file", "source_row"]).to_pylist()


def rejected(rows):
    return rows.contents(rows.table()).rejected


def column(rows, name):
    return rows.table()[name].to_pylist()


def test_cells_are_typed(read):
    rows = read(samples.LISTINGS)
    assert column(rows, "listing_id")[:2] == ["1183456789012345679", "1183456789012345678"]
    assert column(rows, "name") == [row[1] for row in samples.LISTINGS[1:]]
    assert column(rows, "latitude") == [41.412, 41.40556, 41.39, 41.38]
    assert column(rows, "price") == [95.5, 1250, None, 80]
    assert column(rows, "last_review")[1:3] == [date(2024, 1, 2), None]
    assert column(rows, "source_row") == [2, 3, 4, 5]


@pytest.mark.parametrize("way", WAYS)
def test_every_way_of_saving_gives_the_same_rows(read, way):
    for layout in (LISTINGS, METRICS, HOTELS):
        sample = getattr(samples, layout.kind.upper())
        rows = read(WAYS[way](sample), layout, ending_of(way))
        assert values(rows) == values(read(sample, layout))
        assert not rows.is_rejected.any()


def test_rows_are_numbered_as_a_spreadsheet_shows_them(read):
    header, first, second, *_ = samples.LISTINGS
    rows = read([["Title"], header, second, [], ["too", "short"], [*first, "extra"], first])
    assert column(rows, "source_row") == [3, 5, 6, 7]
    assert rejected(rows).select(["source_row", "detail"]).to_pylist() == [
        {"source_row": 5, "detail": "2 cells where the header has 8"},
        {"source_row": 6, "detail": "9 cells where the header has 8"},
    ]


def test_a_row_of_totals_is_no_hotel(read):
    more = [[name, "", "9", "", ""] for name in ("Total", "12 Total", "Hotel Total", "Total: All")]
    found = rejected(read([*samples.HOTELS, *more], HOTELS))
    assert found["source_row"].to_pylist() == [5, 6, 8]
    assert set(found["reason"].to_pylist()) == {"row of totals"}


def test_mapped_headers_come_before_the_usual_ones(read):
    both = with_column(samples.LISTINGS, "Per Night", "1234")
    mapping = {"price": "per_night", "id": "absent"}
    assert column(read(both, columns=mapping), "price") == [1, 2, 3, 4]
    assert values(read(samples.LISTINGS, columns=mapping)) == values(read(samples.LISTINGS))


def test_settings_are_validated():
    assert MarketReading(columns={"ymd": "day", "stars": "class"})
    with pytest.raises(ValueError, match=r"'prize' is not a known column; did you mean price"):
        ListingsReading(columns={"prize": "cost"})
    with pytest.raises(ValueError, match="not the name of an encoding"):
        ListingsReading(encoding="klingon")


def test_the_cleansed_neighbourhood_wins(read):
    rows = with_column(samples.LISTINGS, "neighbourhood_cleansed", ["78702.0"] * 4)
    assert set(column(read(with_column(rows, "neighbourhood", "abcd")), "neighbourhood")) == {
        "78702"
    }


@pytest.mark.parametrize("encoding", ["cp1251", "shift_jis"])
def test_other_encodings_are_named_by_a_setting(read, encoding):
    text = as_text(with_column(samples.LISTINGS, "name", ["Уютная квартира"] * 4))
    for saved_as in (encoding, "utf-8"):
        rows = read(text.encode(saved_as), encoding=encoding)
        assert (column(rows, "name")[0], rows.warnings) == ("Уютная квартира", [])


def test_a_guessed_encoding_is_a_warning(read):
    assert "encoding" in read(as_text(samples.LISTINGS).encode("cp1252")).warnings[0]


def test_utf8_full_of_symbols_stays_utf8(read):
    name = "★☆Ã©♥\x1b🏠" * 50
    assert column(read(with_column(samples.LISTINGS, "name", [name] * 4)), "name") == [name] * 4


def test_a_price_that_could_be_thousands_needs_the_setting(read):
    rows = with_column(samples.LISTINGS, "price", ["95", "€1.250", "70", "80"])
    with pytest.raises(
        UserError, match=r"row 3, price '€1.250' could be 1.25 or 1250.*decimal_mark"
    ):
        read(rows)
    assert column(read(rows, decimal_mark=","), "price")[1] == 1250
    assert column(read(rows, decimal_mark=","), "latitude")[0] == 41.412
    assert column(read(rows, decimal_mark="."), "price")[1] == 1.25


def test_a_typed_number_is_never_ambiguous(read):
    rows = typed(with_column(samples.LISTINGS, "price", ["95", "1.125", "70", "80"]))
    assert column(read(workbook(data=rows), ending=".xlsx", decimal_mark=","), "price")[1] == 1.125


@pytest.mark.parametrize(
    ("texts", "counts"),
    [
        (["1.000", "37", "2", "2", "2"], [1000, 37, 2, 2, 2]),
        (["1.000", "0.000", "2.000", "2.000", "2.000"], [1, 0, 2, 2, 2]),
        ([" -   ", "1", "2.5", "-3", ""], [0, 1, None, None, None]),
        (["-", "0", "1", "1", "1"], [None, 0, 1, 1, 1]),
    ],
)
def test_counts(read, texts, counts):
    rows = read(with_column(samples.METRICS, "n_clickouts", texts), METRICS)
    assert column(rows, "n_clickouts") == counts


def test_percentages_from_a_spreadsheet(read):
    for texts in (["95%", "100%", "0%", "N/A"], ["0.95", "1", "0", ""]):
        rows = read(with_column(samples.LISTINGS, "host_response_rate", texts))
        assert column(rows, "host_response_rate") == [95, 100, 0, None]


def test_an_ambiguous_date_needs_the_setting(read):
    rows = with_column(samples.METRICS[:2], "ymd", ["01/08/2023"])
    with pytest.raises(UserError, match=r"row 2, date '01/08/2023' is ambiguous.*date_order"):
        read(rows, METRICS)
    assert column(read(rows, METRICS, date_order="month-first"), "date") == [date(2023, 1, 8)]


def test_two_sheets_that_fit_need_the_setting(read):
    book = workbook(May=samples.LISTINGS[:2], June=samples.LISTINGS)
    with pytest.raises(UserError, match=r"'May' and 'June'.*sheet ="):
        read(book, ending=".xlsx")
    assert len(read(book, ending=".xlsx", sheet="june")) == 4


TEXT = as_text(samples.LISTINGS)
REFUSALS = {
    "empty": (b"", "is empty"),
    "lacks a column": (without_column(samples.LISTINGS, "price"), "no column price was found"),
    "has one twice": (with_column(samples.LISTINGS, "Price", "1234"), "7 and 9 are both price"),
    "a picture": (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not a table of text"),
    "not what its ending says": (TEXT, "correct the ending"),
    "cut-off text": (TEXT[:-35], "incomplete: it breaks off in row 5"),
    "cut-off UTF-16": (TEXT.encode("utf-16")[:-35], "incomplete"),
    "cut-off gzip": (gzip.compress(TEXT.encode())[:-20], "incomplete"),
    "cut-off zip": (zipped(**{"a.csv": TEXT})[:-30], "incomplete"),
    "cut-off workbook": (workbook(data=samples.LISTINGS)[:2000], "incomplete"),
    "cut-off parquet": (parquet(samples.LISTINGS)[:-30], "incomplete"),
    "an unclosed quote": (TEXT.replace("=1+1", '"Big').replace("Loft", '"A, b"'), "line 5"),
    "a zip of other things": (zipped(**{"a.png": "x"}), "holds no"),
    "an old workbook": (b"\xd0\xcf\x11\xe0" + bytes(600), "damaged"),
    "a stray far cell": (workbook(data=[*samples.LISTINGS, *[[]] * 70_000, [1] * 1000]), "cells"),
}


@pytest.mark.parametrize("case", REFUSALS)
def test_refusals_name_the_file_and_the_cause(read, case):
    content, cause = REFUSALS[case]
    with pytest.raises(UserError, match=rf"^given[.\w]+: .*{re.escape(cause)}"):
        read(content, ending=ending_of(case))


def test_quotes_within_a_line_are_only_text(read):
    rows = read(TEXT.replace("=1+1", 'A 5" bed').replace("Loft", '"Big" loft'))
    assert column(rows, "price") == [95.5, 1250, None, 80]


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(
    names=st.lists(st.text('aé€",;\n 5', max_size=8), min_size=1, max_size=12),
    block=st.integers(1, 90),
    encoding=st.sampled_from(["utf-8", "utf-16", "cp1252"]),
)
def test_blocks_may_end_anywhere(tmp_path_factory, names, block, encoding):
    rows = [["lat", "lon", "price", "name"], *([1, 2, at, f"x{n}x"] for at, n in enumerate(names))]
    text = as_text(rows, lineterminator="\r\n")
    path = save(tmp_path_factory.mktemp("blocks") / "a.csv", text.encode(encoding))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "_BLOCK_CHARACTERS", block)
        found = parse_file(path, [LISTINGS], Options(), path.name, None)
    assert column(found, "name") == [row[3] for row in rows[1:]]
    assert column(found, "source_row") == list(range(2, len(rows) + 1))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late(read, monkeypatch, encoding):
    monkeypatch.setattr(decoding, "_CHUNK_BYTES", 100_000)
    rows = with_column(samples.LISTINGS, "name", ["a" * 200_000, "b", "c", "Gràcia €"])
    assert column(read(as_text(rows).encode(encoding)), "name")[3] == "Gràcia €"


def listings_at(prices, latitude="41.4"):
    return [["lat", "lon", "price"], *([latitude, "2", price] for price in prices)]


def test_one_slip_does_not_divide_the_prices_by_a_thousand(read):
    for prices in (["8,100"] * 100, [f"8,{n}" for n in range(100, 200)], ["8,100"]):
        found = column(read(listings_at([*prices, "8,00"])), "price")
        assert (found[0], found[-1]) == (8100, None)
    for latitude in ("41", "41,4"):
        with pytest.raises(UserError, match="decimal_mark"):
            read(listings_at(["8,100"] * 100 + ["8,00"], latitude))


def test_real_thousandths_are_read(read):
    prices = [str(round(80 + n * 0.137, 3)) for n in range(100)]
    assert column(read(listings_at(prices)), "price") == [*map(float, prices)]


def test_currencies_are_not_mixed(read):
    found = read(listings_at(["$150"] * 20 + ["USD 90", "70", "MXN 2550"]))
    assert column(found, "price")[-4:] == [150, 90, 70, None]
    assert "$ and MXN (row 24: price is 'MXN 2550')" in found.warnings[0]
    with pytest.raises(UserError, match="Convert them to one currency"):
        read(listings_at(["$150", "MXN 2550"] * 10))
    by_column = with_column(listings_at(["9"] * 4), "Currency", ["usd", "IDR", "USD", "IDR"])
    with pytest.raises(UserError, match="Convert them to one currency"):
        read(by_column)


def test_parquet_types_are_cast(read):
    table = pa.table(
        {
            "id": pa.array([1183456789012345679, None]),
            "host_id": [1.18e18, 7.0],
            "lat": pa.array([41.5, None], pa.float32()),
            "lon": [2, 3],
            "price": [Decimal("1.250"), Decimal("95.000")],
            "name": [None, b"Loft"],
            "beds": pa.nulls(2),
            "amenities": [["Wifi", "Café"], None],
            "superhost": [True, None],
            "last_review": pa.array([datetime(2024, 1, 2, 23), None], pa.timestamp("ns")),
        }
    )
    delta = {"use_dictionary": ["amenities"], "column_encoding": {"name": "DELTA_BYTE_ARRAY"}}
    pyarrow.parquet.write_table(table, buffer := BytesIO(), row_group_size=1, **delta)
    found = read(buffer.getvalue(), ending=".parquet")
    assert {name: column(found, name) for name in found.columns} == {
        "listing_id": ["1183456789012345679", None],
        "host_id": ["1.18E+18", "7"],
        "latitude": [41.5, None],
        "longitude": [2, 3],
        "price": [1.25, 95],
        "name": [None, "Loft"],
        "beds": [None, None],
        "amenities": ['["Wifi", "Café"]', None],
        "host_is_superhost": [True, None],
        "last_review": [date(2024, 1, 2), None],
    }


def test_a_refusal_lists_the_headers_and_a_setting_that_works(read):
    rows = [["lat", "lon", "Pets", 'The "price"'], ["41", "2", "no", "80"]]
    with pytest.raises(UserError) as refusal:
        read(rows)
    lines = str(refusal.value).splitlines()
    assert lines[1] == """Headers found: 'lat', 'lon', 'Pets', 'The "price"'."""
    assert lines[2] == """Ignored as unknown: 'Pets', 'The "price"'."""
    pasted = tomllib.loads("\n".join(lines[-2:]))["cities"]["San José"]
    assert column(read(rows, **pasted), "price") == [80]


@pytest.mark.parametrize(
    ("name", "header", "kind"),
    [
        ("reviews.csv", "listing_id,date,available,price", "calendar"),
        ("a.csv", "listing_id,date", "reviews"),
        ("a.csv", "listing_id,id,date,reviewer_id,reviewer_name,comments", "reviews"),
        ("a.csv", "listing_id,date,status", "calendar"),
        ("a.csv", "neighbourhood_group,neighbourhood", "neighbourhoods"),
        ("a.csv", "neighbourhood,y,x,cost", "listings"),
        ("a.csv", "listing_id,date,available,price,lat,lon", "listings"),
        ("a.csv", "hotel_id", "hotels"),
        ("a.csv", "hotel_id,date,stars", "hotels"),
        ("hotels.csv", "hotel_id,name", "hotels"),
        ("a.csv", "tag,hotel_id,klicks", "metrics"),
        ("a.csv", "day,hotel_id,clicks,bookings,stars,rating,n_reviews,city_id", "metrics"),
    ],
)
def test_the_columns_say_what_a_file_is(name, header, kind):
    layouts = MARKET_LAYOUTS if "hotel" in header else CITY_LAYOUTS
    assert HeaderSearch(layouts, Options(), name).among([header.split(",")]).layout.kind == kind


def test_a_workbook_of_two_kinds_is_read_as_it_is_named(tmp_path):
    book = workbook(one=samples.HOTELS, two=samples.METRICS)
    for name, kind, other in (("hotels.xlsx", "hotels", "two"), ("a.xlsx", "metrics", "one")):
        found = parse_file(save(tmp_path / name, book), MARKET_LAYOUTS, Options(), name, None)
        assert found.layout.kind == kind
        assert f"Save {other!r}" in found.warnings[0]
