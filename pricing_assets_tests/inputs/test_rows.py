"""The same table, saved in the ways that people save it, gives the same rows."""

import csv
import gzip
import re
import zipfile
from datetime import date
from io import BytesIO

import openpyxl
import pandas as pd
import pytest
from pricing_assets.inputs.rows import read_rows

from pricing_assets.conversion.raw.layout import HOTELS, METRICS, MarketReading
from pricing_assets.errors import UserError
from pricing_assets.inputs.options import Options
from pricing_assets.listings.raw.layout import LISTINGS, ListingsReading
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


@pytest.fixture
def read(tmp_path):
    def read(content, layout=LISTINGS, **options):
        return read_rows(save(tmp_path / "given.csv", content), [layout], Options(**options))

    return read


def values(rows):
    return rows.table().drop_columns(["source_file", "source_row"]).to_pylist()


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
        rows = read(WAYS[way](sample), layout)
        assert values(rows) == values(read(sample, layout))
        assert not rows.is_rejected.any()


def test_rows_are_numbered_as_a_spreadsheet_shows_them(read):
    header, first, second, *_ = samples.LISTINGS
    rows = read([["Title"], header, second, [], ["too", "short"], [*first, "extra"], first])
    assert column(rows, "source_row") == [3, 5, 6, 7]
    assert rows.rejections(rows.table()).select(["source_row", "detail"]).to_pylist() == [
        {"source_row": 5, "detail": "2 cells where the header has 8"},
        {"source_row": 6, "detail": "9 cells where the header has 8"},
    ]


def test_a_row_of_totals_is_no_hotel(read):
    assert read([*samples.HOTELS, ["Total", "", "9", "", ""]], HOTELS).reasons() == {
        "row of totals": 1
    }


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


@pytest.mark.parametrize("encoding", ["cp1251", "shift_jis", "utf-16-le"])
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
    assert column(read(workbook(data=rows), decimal_mark=","), "price")[1] == 1.125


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
    rows = read(with_column(samples.METRICS, "n_bookings", texts), METRICS)
    assert column(rows, "n_bookings") == counts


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
        read(book)
    assert len(read(book, sheet="june")) == 4


TEXT = as_text(samples.LISTINGS)
REFUSALS = {
    "empty": (b"", "is empty"),
    "lacks a column": (without_column(samples.LISTINGS, "price"), "no column price was found"),
    "has one twice": (with_column(samples.LISTINGS, "Price", "1234"), "7 and 9 are both price"),
    "a picture": (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "no column latitude"),
    "cut-off text": (TEXT[:-35], "incomplete: it breaks off in row 5"),
    "cut-off gzip": (gzip.compress(TEXT.encode())[:-20], "incomplete"),
    "cut-off zip": (zipped(**{"a.csv": TEXT})[:-30], "incomplete"),
    "cut-off workbook": (workbook(data=samples.LISTINGS)[:2000], "incomplete"),
    "cut-off parquet": (parquet(samples.LISTINGS)[:-30], "incomplete"),
    "an unclosed quote": (TEXT.replace("=1+1", '"Big').replace("Loft", '"A, b"'), "line 5"),
    "a zip of other things": (zipped(**{"a.png": "x"}), "holds no"),
    "an old workbook": (b"\xd0\xcf\x11\xe0" + bytes(600), "Save it as .xlsx"),
    "a stray far cell": (workbook(data=[*samples.LISTINGS, *[[]] * 70_000, [1] * 1000]), "cells"),
}


@pytest.mark.parametrize("case", REFUSALS)
def test_refusals_name_the_file_and_the_cause(read, case):
    content, cause = REFUSALS[case]
    with pytest.raises(UserError, match=rf"^given\.csv: .*{re.escape(cause)}"):
        read(content)


def test_quotes_within_a_line_are_only_text(read):
    rows = read(TEXT.replace("=1+1", 'A 5" bed').replace("Loft", '"Big" loft'))
    assert column(rows, "price") == [95.5, 1250, None, 80]
