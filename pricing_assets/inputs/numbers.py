"""Numbers as people and spreadsheets write them.

A text is read once with the point as its decimal mark and once with the comma. Nearly always only
one reading is possible or both agree. For the rest (1.234, 1,234) the column or the file decides.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

from pricing_assets.inputs.cells import Cell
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
_NAMED_CURRENCY = re.compile(rf"(?<![^\W\d])(?:{_CURRENCY})(?![^\W\d])")
_SAME_CURRENCY = {
    spelling: spellings.split()[0]
    for spellings in (
        "$ US$ USD DOLLAR DOLLARS",
        "€ EUR EURO EUROS",
        "£ GBP",
        "¥ JPY 円",
        "₹ INR RS",
    )
    for spelling in spellings.split()
}
_UNIT = rf"{_CURRENCY}|[%°★*]|(?i:nights?|days?|stars?|guests?|reviews?)"
_WITH_UNITS = re.compile(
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


def readings(cell: Cell) -> Readings:
    if not isinstance(cell, str):
        if isinstance(cell, bool) or not isinstance(cell, int | float | Decimal):
            return None, None
        return float(cell), float(cell)
    if plain := _PLAIN.fullmatch(cell):
        value = float(cell.replace(",", "."))
        return (None if plain[1] == "," else value), (None if plain[1] == "." else value)
    tidy = " ".join(unicodedata.normalize("NFKC", cell).translate(_LOOK_ALIKES).split())
    parts = _WITH_UNITS.fullmatch(tidy)
    if not parts:
        return None, None
    signs = "".join(parts.group("before", "sign", "after", "end"))
    if signs not in ("", "+", "-", "()"):
        return None, None
    sign = -1 if signs in ("-", "()") else 1
    point, comma = (_value(grammar.fullmatch(parts["digits"]), sign) for grammar in _GRAMMARS)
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


def mark_votes(column: Sequence[Readings], counts: Sequence[int]) -> Counter[DecimalMark]:
    """How many rows can be read with only the one decimal mark, and only the other."""
    votes: Counter[DecimalMark] = Counter()
    for (point, comma), count in zip(column, counts, strict=True):
        if (point is None) != (comma is None):
            votes[MARKS[point is None]] += count
    return votes


def leading_mark(votes: Counter[DecimalMark]) -> DecimalMark | None:
    return None if votes["."] == votes[","] else MARKS[votes[","] > votes["."]]


def settle_mark(
    column: Sequence[Readings],
    counts: Sequence[int],
    field: Field,
    stated: DecimalMark | None,
    file_mark: DecimalMark | None,
) -> DecimalMark | None:
    """The decimal mark of a column's ambiguous texts, or None if nothing shows it.

    `counts` has the rows of each text, and `file_mark` is what the other columns show.
    """
    unsure = [both for both in column if is_ambiguous(both)]
    possible = [mark for at, mark in enumerate(MARKS) if all(fits(r[at], field) for r in unsure)]
    if stated and len(possible) != 1:
        return stated
    # Not even a stated mark may turn a latitude of 41.412 into 41412.
    if len(possible) == 1 and field.kind != "count":
        return possible[0]
    point, comma = unsure[0]
    as_thousands = MARKS[abs(comma or 0) > abs(point or 0)]
    votes = mark_votes(column, counts)
    shown, lead = leading_mark(votes), abs(votes["."] - votes[","])
    n_unsure = sum(n for both, n in zip(column, counts, strict=True) if is_ambiguous(both))
    # One mistyped 8,00 must not divide a column of 8,100s by a thousand. Real thousandths show
    # themselves more often: one in ten ends in a zero, which is dropped.
    is_contradicted = file_mark == as_thousands
    is_well_shown = lead >= n_unsure + is_contradicted or (
        lead > 1 and 20 * lead >= n_unsure and not is_contradicted
    )
    are_whole = field.kind == "count" and shown in possible  # as in 0.000, 1.000 and 2.000
    if shown and (shown == as_thousands or is_well_shown or are_whole):
        return shown
    if len(possible) == 1:
        return possible[0]
    if field.kind == "count":  # beside a plain 37, 1.000 is no way to write one
        has_plain = any(r[0] is not None and r[0] == r[1] for r in column)
        return as_thousands if has_plain or file_mark == as_thousands else None
    if field.kind == "price":  # a price of 1.250 among whole ones is too odd to take on trust
        return file_mark if file_mark == as_thousands else None
    return file_mark


def choose(both: Readings, mark: DecimalMark | None) -> float | None:
    point, comma = both
    return comma if point is None or (mark == "," and comma is not None) else point


def currency_sign(cell: Cell) -> str:
    """The currency that an amount or a code names, as written. Empty if it names none."""
    if not isinstance(cell, str) or _PLAIN.fullmatch(cell):
        return ""
    found = _NAMED_CURRENCY.search(unicodedata.normalize("NFKC", cell))
    return found[0] if found else ""


def currency(cell: Cell) -> str:
    """As `currency_sign`, in one spelling."""
    name = currency_sign(cell).upper().rstrip(".")
    return _SAME_CURRENCY.get(name, name)
