"""Numbers as people and spreadsheets write them.

A text is read once with the point as its decimal mark and once with the comma. Nearly always only
one reading is possible or both agree. For the rest (1.234, 1,234) the column or the file decides.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from pricing_assets.inputs.layout import Field
from pricing_assets.inputs.options import DecimalMark

Readings = tuple[float | None, float | None]
"""A text's value if the decimal mark is the point, and if it is the comma."""

MARKS: tuple[DecimalMark, DecimalMark] = (".", ",")

_LARGEST = 1e15  # no price or count is so large, and far larger ones overflow the models
_CURRENCY = (
    r"[A-Z]{0,3}[$¢£¥฿₠-₿]|[A-Z]{3}|R|RM|TL|[円元원]"
    r"|(?i:kr|rp|rs|fr|zł|kč|ft|lei|руб|euros?|eur|usd|gbp|dollars?)\.?"
)
_UNIT = rf"{_CURRENCY}|[%°★*]|(?i:nights?|days?|stars?|guests?|reviews?)"
_DRESSED = re.compile(
    rf"(?P<before>[-+(]?) ?(?:{_CURRENCY})? ?(?P<sign>[-(]?) ?"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?(?:[eE][-+]?\d{1,3})?)(?:[.,]-{1,2}|\.)?"
    rf" ?(?P<after>[-)]?) ?(?:{_UNIT})?(?P<end>\)?)(?i: ?(?:/|per |a ) ?night)?",
    re.ASCII,
)
_PLAIN = re.compile(r"-?\d+(?:([.,])(?:\d{1,2}|\d{4,}))?", re.ASCII)
_LOOK_ALIKES = str.maketrans("−–’", "--'")


def _grammar(mark: str, group: str) -> re.Pattern[str]:
    # Groups of two before the last one are India's lakhs and crores.
    grouped = rf"[1-9]\d{{0,2}}(?:[{group}' ]\d{{3}})+|[1-9]\d?(?:[{group}]\d\d)+[{group}]\d{{3}}"
    return re.compile(rf"(\d*|{grouped})(?:[{mark}](\d+))?([eE][-+]?\d+)?")


_GRAMMARS = (_grammar(".", ","), _grammar(",", "."))


def readings(text: str) -> Readings:
    if plain := _PLAIN.fullmatch(text):
        value = float(text.replace(",", "."))
        return (None if plain[1] == "," else value), (None if plain[1] == "." else value)
    tidy = " ".join(unicodedata.normalize("NFKC", text).translate(_LOOK_ALIKES).split())
    dressed = _DRESSED.fullmatch(tidy)
    if not dressed:
        return None, None
    signs = "".join(dressed.group("before", "sign", "after", "end"))
    if signs not in ("", "+", "-", "()"):
        return None, None
    sign = -1 if signs in ("-", "()") else 1
    point, comma = (_value(grammar.fullmatch(dressed["digits"]), sign) for grammar in _GRAMMARS)
    return point, comma


def _value(parts: re.Match[str] | None, sign: int) -> float | None:
    if not parts:
        return None
    whole = re.sub(r"\D", "", parts[1])
    if parts[3] and whole != parts[1]:  # nobody groups thousands before an exponent
        return None
    return sign * float(f"{whole}.{parts[2] or 0}{parts[3] or ''}")


def is_ambiguous(both: Readings) -> bool:
    return both[0] != both[1] and None not in both


def fits(value: float | None, field: Field) -> bool:
    """Whether a column can hold this value."""
    low, high = field.column.low, field.column.high
    return (
        value is not None
        and abs(value) < _LARGEST
        and (low is None or value >= low)
        and (high is None or value <= high)
        and (field.kind != "count" or value.is_integer())
    )


def shown_mark(values: Iterable[Readings]) -> DecimalMark | None:
    """The decimal mark of most texts that can be read only one way."""
    votes = Counter(point is None for point, comma in values if (point is None) != (comma is None))
    return None if votes[True] == votes[False] else MARKS[votes[True] > votes[False]]


def settle_mark(
    column: Sequence[Readings],
    field: Field,
    stated: DecimalMark | None,
    file_mark: DecimalMark | None,
) -> DecimalMark | None:
    """The decimal mark of a column's ambiguous texts, or None if nothing shows it."""
    unsure = [both for both in column if is_ambiguous(both)]
    possible = [mark for at, mark in enumerate(MARKS) if all(fits(r[at], field) for r in unsure)]
    # A mark stated for the prices must not turn a latitude of 41.412 into 41412.
    if mark := (stated in possible and stated) or shown_mark(column) or stated:
        return mark
    if len(possible) == 1:
        return possible[0]
    point, comma = unsure[0]
    as_thousands = MARKS[abs(comma or 0) > abs(point or 0)]
    if field.kind == "count":  # beside a plain 37, 1.000 is no way to write one
        return as_thousands if any(r[0] is not None and r[0] == r[1] for r in column) else None
    if field.kind == "amount":  # a price of 1.250 among whole ones is too odd to take on trust
        return file_mark if file_mark == as_thousands else None
    return file_mark


def choose(both: Readings, mark: DecimalMark | None) -> float | None:
    point, comma = both
    return comma if point is None or (mark == "," and comma is not None) else point
