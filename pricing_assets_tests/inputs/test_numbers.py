import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pricing_assets.inputs import numbers, words

seeded = settings(derandomize=True, max_examples=300, deadline=None, database=None)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("$1,250.00", 1250),
        ("1.250,50 €", 1250.5),
        ("1\u202f250,5", 1250.5),
        ("CHF 1'250.50", 1250.5),
        ("R$ 99", 99),
        ("120,-", 120),
        ("₹1,25,000", 125000),
        ("95 per night", 95),
        ("95%", 95),
        ("−3.70529", -3.70529),
        ("(97.73)", -97.73),
        ("97.73-", -97.73),
        ("-$5", -5),
        ("4.14E+01", 41.4),
        ("１２", 12),
        ("0,125", 0.125),
        (".5", 0.5),
    ],
)
def test_numbers_with_one_reading(text, value):
    assert set(numbers.readings(text)) - {None} == {value}


@pytest.mark.parametrize(
    "text",
    [
        "about 12",
        "1.5k",
        "90-120",
        "600 per week",
        "1,2,3",
        "12 34",
        "inf",
        "--5",
        "(5",
        "1_0",
        "$",
    ],
)
def test_what_is_no_number(text):
    assert numbers.readings(text) == (None, None)


def test_three_digits_after_one_mark_have_two_readings():
    assert numbers.readings("1.250") == (1.25, 1250)
    assert numbers.readings("$1,250") == (1250, 1.25)


@seeded
@given(
    scaled=st.integers(-(10**12), 10**12),
    decimals=st.integers(0, 6),
    marks=st.sampled_from([".,", ",.", ", ", ",\xa0", ".'", ".", ","]),
    dress=st.sampled_from(["{}", "${}", "{} €", "EUR {}", " {} ", "{} kr"]),
)
def test_a_formatted_number_is_read_back(scaled, decimals, marks, dress):
    plain = f"{scaled / 10**decimals:,.{decimals}f}"
    text = dress.format(plain.translate({ord("."): marks[0], ord(","): marks[1:]}))
    assert numbers.choose(numbers.readings(text), marks[0]) == float(plain.replace(",", ""))


@seeded
@given(st.floats(allow_nan=False, allow_infinity=False))
def test_any_float_is_read_back(value):
    assert numbers.choose(numbers.readings(repr(value)), ".") == value


@seeded
@given(st.text("0123456789.,-+eE ()$'١²", max_size=12))
def test_no_text_raises(text):
    assert all(value is None or isinstance(value, float) for value in numbers.readings(text))
    assert isinstance(words.identifier(text), str)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1183456789012345679", "1183456789012345679"),
        ("007", "007"),
        ("12e4", "12e4"),
        ("12.0", "12"),
        ("18,674", "18674"),
        ("1e+05", "100000"),
        ('="0123"', "0123"),
        ("1,18e+18", "1.18E+18"),
        ("1.23457E+11", "1.23457E+11"),
    ],
)
def test_ids(text, expected):
    assert words.identifier(text) == expected


def test_long_ids_count_as_rounded_only_if_all_end_in_zeros():
    zeroed = ["1183456789012340000", "1183456789012350000"]
    assert words.rounded_ids([*zeroed, "5", "1.18E+18"]) == {*zeroed, "1.18E+18"}
    assert words.rounded_ids([*zeroed, "1183456789012345679"]) == set()
