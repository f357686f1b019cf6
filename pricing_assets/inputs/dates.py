"""Dates as people and spreadsheets write them. A time of day is dropped, its zone with it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date, timedelta
from functools import cache
from typing import Literal

from pricing_assets.inputs import numbers
from pricing_assets.inputs.cells import Cell
from pricing_assets.inputs.options import DateOrder

Readings = tuple[date | None, date | None, date | None]
"""A text's date under each of ORDERS."""

ORDERS: tuple[DateOrder, ...] = ("day-first", "month-first", "year-first")

_YEARS = range(1990, 2090)
_SPREADSHEET_DAY_ZERO = date(1899, 12, 30)
_LANGUAGES = ("en", "es", "pt", "pt_PT", "fr", "de", "it", "nl")
_ACCENT = re.compile("[\u0300-\u036f]")
_FILLER = re.compile(r" (?:del?|of) |(?<=\d)(?:st|nd|rd|th|er|\.?o|°)(?![a-z])")
_LEADING_WORD = re.compile(r"([a-z]+)(?:-feira)?\.?,? (.*)")
_TIME = re.compile(r"(?:,? |t)\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m)? ?(?:z|utc|[-+][\d:]+)?$")
_PIECE = r"(\d{1,4}|[a-z]{3,10})"
_THREE_PIECES = re.compile(rf"{_PIECE}([-/.,年 ]+){_PIECE}[-/.,月 ]+{_PIECE}[.日]?", re.ASCII)
_IN_TEXT = re.compile(
    r"(?<!\d)(?=(\d{8}|\d{1,4}[-/.]\d\d?[-/.]\d{1,4}"
    r"|(?:\d\d?[-. ]+[a-z]{3,10}|(?<![a-z])[a-z]{3,10}[-. ]+\d\d?)[-., ]+\d{4})(?!\d))"
)
_RANGE_START = re.compile(r"(?<![\d:])\d\d?\.?(?: [a-z]+\.?)? ?(?:[-–]|to|al?|au|bis) ?$")
_BEFORE_YEAR = re.compile(r"([a-z]+)(?=[-–., \d]*20\d\d)")
_NO_DATE: Readings = (None, None, None)
_NAME_DATE = re.compile(r"(?<!\d)(\d{4})([-_.]?)(\d\d)\2(\d\d)(?!\d)")
_NAME_MONTH = re.compile(r"(?<!\d)(\d{4})[-_.]?(\d\d)(?!\d)")
_NEAR_THE_NAME = timedelta(days=3)
_MIXED_BELOW = 0.9  # if no order reads this share of the dates, the file mixes orders


def readings(cell: Cell) -> Readings:
    if not isinstance(cell, str):
        typed = _from_number(cell)
        if isinstance(cell, date) and cell.year in _YEARS:
            typed = date(cell.year, cell.month, cell.day)
        return typed, typed, typed
    tidy = _TIME.sub("", _tidy(cell))
    # "mar" is a month, but also Tuesday in Spanish, French and Italian.
    texts = [tidy]
    if (word := _LEADING_WORD.fullmatch(tidy)) and word[1] in _names("days"):
        texts.append(word[2])
    day = None
    if pieces := next(filter(None, map(_THREE_PIECES.fullmatch, texts)), None):
        first, gap, second, third = pieces.groups()
        if first.isalpha():
            day = _date(third, first, second)
        elif len(first) == 4:
            day = _date(first, second, third)
        elif second.isalpha():
            day = _date(third, second, first)
        else:
            # A short year comes first only in the likeness of ISO, as in 23-08-01.
            year_first = _date(first, second, third) if gap == "-" and len(third) == 2 else None
            every = _date(third, second, first), _date(third, first, second), year_first
            if any(every):
                return every
    day = day or _from_number(texts[-1])
    return day, day, day


def dates_in(text: str) -> list[Readings]:
    """The dates within a title or a name.

    A date with no reading stands for the part of a period that is no whole date, as in
    `1 - 4 March 2025` or `March 2025`.
    """
    tidy = _tidy(text)
    found: list[Readings] = []
    end = 0
    for match in _IN_TEXT.finditer(tidy):
        if match.start() >= end and any(every := readings(match[1])):
            if not match[1][:4].isdigit() and _RANGE_START.search(tidy[end : match.start()]):
                found.append(_NO_DATE)
            found.append(every)
            end = match.end(1)
    if not found and any(word in _names("months") for word in _BEFORE_YEAR.findall(tidy)):
        return [_NO_DATE]
    return found


def _tidy(text: str) -> str:
    """In lower case, without accents and the small words of `1st of May` or `5 de mai. de 2026`."""
    plain = " ".join(_ACCENT.sub("", unicodedata.normalize("NFKD", text)).lower().split())
    return _FILLER.sub(" ", plain).strip()


@cache
def _names(of: Literal["months", "days"]) -> dict[str, int]:
    """Each name and abbreviation with its number. Beginnings count unless two names share them."""
    from babel import Locale  # slow to load, and most dates are digits

    numbers: defaultdict[str, set[int]] = defaultdict(set)
    for language in _LANGUAGES:
        for width in ("wide", "abbreviated"):
            for number, name in getattr(Locale.parse(language), of)["format"][width].items():
                word = _tidy(name).removesuffix("-feira").rstrip(".")
                for spelling in (word, word[:3], word[:4]):
                    numbers[spelling].add(number)
    if of == "months":
        numbers["mrz"].add(3)  # as German spreadsheets write it
    return {name: min(found) for name, found in numbers.items() if len(found) == 1 or of == "days"}


def _date(year: str, month: str, day: str) -> date | None:
    with suppress(ValueError, KeyError):
        full_year = int(year) + (len(year) == 2) * (2000 if int(year) < 90 else 1900)
        if full_year in _YEARS and len(day) <= 2:
            number = _names("months")[month] if month.isalpha() else int(month)
            return date(full_year, number, int(day))
    return None


def _from_number(cell: Cell) -> date | None:
    """20230801, or a spreadsheet's count of days such as 45139."""
    for value in numbers.readings(cell):
        if value and 1e7 <= value < 1e8 and value.is_integer():
            digits = str(int(value))
            return _date(digits[:4], digits[4:6], digits[6:])
        if value and 1e4 <= value < 1e5:
            day = _SPREADSHEET_DAY_ZERO + timedelta(days=int(value))
            return day if day.year in _YEARS else None
    return None


def date_in_name(name: str) -> date | None:
    """The YYYY-MM-DD in a file's name, else its folder's. YYYY_MM_DD and YYYYMMDD count too."""
    found = [
        pieces
        for part in reversed(name.split("/"))
        for pieces in sorted(_NAME_DATE.findall(part), key=lambda pieces: pieces[1] != "-")
    ]
    return next(filter(None, (_date(year, month, day) for year, _, month, day in found)), None)


def settle_order(values: Sequence[Readings], file_name: str) -> DateOrder | None:
    """The order of all the dates in a file, or None if two orders fit and give different days.

    `file_name` may have the file's title after it.
    """
    days = {order: [every[at] for every in values] for at, order in enumerate(ORDERS)}
    n_read = {order: len(read) - read.count(None) for order, read in days.items()}
    most = max(n_read.values())
    if most < _MIXED_BELOW * sum(map(any, values)) - 1:
        return None
    # One stray date must not overturn an order that the name or the run of days supports.
    possible = [order for order in ORDERS if n_read[order] >= max(1, most - 1)]
    known = {order: sorted(set(filter(None, days[order]))) for order in possible}
    for orders in (
        [order for order in possible if _agrees_with_name(known[order], file_name)],
        [order for order in possible if _is_daily(known[order])],
        [order for order in ORDERS if n_read[order] == most],
    ):
        if orders and all(days[order] == days[orders[0]] for order in orders):
            return orders[0]
    return None


def order_of_stays(stays: Iterable[tuple[Readings, Readings, int | None]]) -> DateOrder | None:
    """The only order in which every stay, from its first date to its last, has its nights."""
    stated = [stay for stay in stays if all(map(any, stay[:2])) and stay[2]]
    fitting = [
        order
        for at, order in enumerate(ORDERS)
        if all((a := ins[at]) and (b := outs[at]) and (b - a).days == n for ins, outs, n in stated)
    ]
    return fitting[0] if len(fitting) == 1 else None


def _agrees_with_name(days: Sequence[date], name: str) -> bool:
    spelled = (every[0] for every in reversed(dates_in(name)) if len({*every}) == 1)
    if named := date_in_name(name) or next(filter(None, spelled), None):
        return min(abs(days[0] - named), abs(days[-1] - named)) <= _NEAR_THE_NAME
    month = _NAME_MONTH.search(name)
    return bool(month and {(d.year, d.month) for d in days} == {(int(month[1]), int(month[2]))})


def _is_daily(days: Sequence[date]) -> bool:
    """Whether most days of the period are there. In the wrong order they fall a month apart."""
    return len(days) > 2 and (days[-1] - days[0]).days < 2 * len(days)
