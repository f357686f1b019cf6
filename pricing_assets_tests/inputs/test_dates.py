from datetime import date, timedelta

import pytest
from babel.dates import format_date
from hypothesis import given, settings
from hypothesis import strategies as st

from pricing_assets.inputs import dates

seeded = settings(derandomize=True, max_examples=300, deadline=None, database=None)
days = st.dates(date(1995, 1, 1), date(2080, 1, 1))

PLAIN = [
    "%Y-%m-%d",
    "%Y%m%d",
    "%Y%m%d.0",
    "%Y/%m/%d",
    "%Y-%m-%dT23:59:59.5-05:00",
    "%Y-%m-%d 00:00:00",
    "%d %b %Y",
    "%d-%b-%y",
    "%A, %B %d, %Y",
    "%Y年%m月%d日",
]
ORDERED = {
    "%d/%m/%Y": "day-first",
    "%d.%m.%y": "day-first",
    "%d-%m-%Y 14:30": "day-first",
    "%m/%d/%Y 1:05 PM": "month-first",
    "%m/%d/%y": "month-first",
    "%y-%m-%d": "year-first",
}


def order_of(texts, name="metrics.csv"):
    return dates.settle_order([*map(dates.readings, texts)], name)


@seeded
@given(days, st.sampled_from(PLAIN))
def test_plain_spellings_need_no_order(day, spelling):
    assert dates.readings(day.strftime(spelling)) == (day, day, day)


@seeded
@given(days)
def test_spreadsheet_serials(day):
    serial = 45139 + (day - date(2023, 8, 1)).days
    assert dates.readings(f"{serial}.75") == (day, day, day)


@seeded
@given(days, st.integers(1, 40), st.sampled_from(list(ORDERED)))
def test_a_run_of_days_is_read_rightly_or_not_at_all(first, length, spelling):
    run = [first + timedelta(offset) for offset in range(length)]
    texts = [day.strftime(spelling) for day in run]
    order = order_of(texts)
    assert order or length <= 2
    at = dates.ORDERS.index(order or ORDERED[spelling])
    assert [dates.readings(text)[at] for text in texts] == run


@seeded
@given(st.text("0123456789-/. :tmarch", max_size=14))
def test_no_text_raises(text):
    assert len(dates.readings(text)) == 3


@pytest.mark.parametrize("text", ["2023-02-30", "20231301", "13/13/2023", "2023", "12", "soon"])
def test_what_is_no_date(text):
    assert dates.readings(text) == (None, None, None)


@pytest.mark.parametrize(
    ("texts", "name", "order"),
    [
        (["01/08/2023"], "metrics.csv", None),
        (["01/08/2023"], "metrics-2023-08-01.csv", "day-first"),
        (["01/08/2023"], "metrics_20230109.csv", "month-first"),
        (["01/08/2023", "07/08/2023"], "metrics-2023-08.csv", "day-first"),
        (["01/08/2023", "05/03/2021", "02/11/2022"], "listings.csv", None),
        (["01/08/2023", "05/03/2021", "02/13/2022"], "listings.csv", "month-first"),
        (["01/08/2023", "02/08/2023", "03/08/2023", "08/13/2023"], "metrics.csv", "day-first"),
        (["13/08/2023", "14/08/2023", "15/08/2023", "08/16/2023", "08/17/2023"], "m.csv", None),
    ],
)
def test_what_settles_the_order(texts, name, order):
    assert order_of(texts, name) == order


def test_date_in_name():
    assert dates.date_in_name("v20240101 nyc 2025-03-11.csv.gz") == date(2025, 3, 11)
    assert dates.date_in_name("AB_NYC_2019.csv") is None
    assert dates.date_in_name("2025-13-11.csv") is None


@pytest.mark.parametrize(
    "language", ["en", "en_GB", "es", "es_MX", "pt", "pt_PT", "fr", "de", "it"]
)
def test_each_languages_names_of_months_and_weekdays(language):
    for month in range(1, 13):
        day = date(2025, month, month)
        for pattern in ("full", "long", "EEE, d MMM y", "d-MMM-yy"):
            assert dates.readings(format_date(day, pattern, language)) == (day, day, day)


@pytest.mark.parametrize(
    "text", ["1er mars 2025", "1º de mar. de 2025", "March 1st, 2025", "01. Mrz 25"]
)
def test_ordinals_and_a_spreadsheets_own_month(text):
    assert dates.readings(text)[0] == date(2025, 3, 1)
