"""Small made-up tables, and ways to save them."""

import csv
from io import StringIO

LISTINGS = [
    ["id", "name", "host_id", "latitude", "longitude", "room_type", "price", "last_review"],
    [
        "1183456789012345679",
        "Café, € & “vue”",
        "7",
        "41.412",
        "-2.1734",
        "Private room",
        "95.5",
        "2024-03-25",
    ],
    [
        "1183456789012345678",
        'Two\nlines; 5" bed',
        "7",
        "41.40556",
        "-2.173",
        "Entire home/apt",
        "1250",
        "2024-01-02",
    ],
    ["33", "=1+1", "", "41.39", "-2.16", "Shared room", "", ""],
    ["44", "Loft", "8", "41.38", "-2.15", "Entire home/apt", "80", "2023-11-05"],
]
METRICS = [
    ["ymd", "hotel_id", "advertiser_id", "n_clickouts", "n_bookings"],
    *([f"2023-08-0{day}", "12", "3", str(700 * day - 663), str(day % 2)] for day in range(1, 6)),
]
HOTELS = [
    ["hotel_id", "stars", "n_reviews", "rating", "city_id"],
    ["12", "4", "17799", "7.2", "Zürich"],
    ["13", "3.5", "12", "8", "5"],
    ["14", "0", "", "", "5"],
]


def as_text(rows, separator=",", **dialect):
    text = StringIO()
    csv.writer(text, delimiter=separator, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return text.getvalue()


def save(path, content):
    """Write rows, text or bytes."""
    content = as_text(content) if isinstance(content, list) else content
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def with_column(rows, name, values):
    """The rows with other values in one column, which is added if need be."""
    at = rows[0].index(name) if name in rows[0] else len(rows[0])
    return [[*row[:at], v, *row[at + 1 :]] for row, v in zip(rows, [name, *values], strict=True)]


def without_column(rows, name):
    at = rows[0].index(name)
    return [row[:at] + row[at + 1 :] for row in rows]
