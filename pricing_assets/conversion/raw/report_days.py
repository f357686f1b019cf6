"""The day of a report that has no column for it. A report over longer periods is refused."""

import re
from datetime import date
from itertools import pairwise
from typing import NoReturn

import numpy as np

from pricing_assets.conversion.raw import platforms
from pricing_assets.errors import UserError
from pricing_assets.inputs import dates, words
from pricing_assets.inputs.cells import DictionaryColumn
from pricing_assets.inputs.layout import TOTALS
from pricing_assets.inputs.parsed_file import ParsedFile
from pricing_assets.inputs.parsing import Mask, parse, untyped

# A title may also say when the report was made, which is no day of its figures.
_MADE_ON = re.compile(
    r"genera[td]|gerad|généré|erstellt|created|exported|download|printed|available", re.IGNORECASE
)


def read_days(file: ParsedFile, has_no_id: Mask) -> str | None:
    """Give the file a date column. Returns `title` or `name` if one of those dates all its rows."""
    cells = file.header.cells
    start, end = (platforms.find(role, cells) for role in ("period_start", "period_end"))
    if "date" in file.columns:
        at = file.header.places["date"][0]
        if platforms.stands_for(cells[at], "longer_period"):
            _refuse(f"its rows are by {cells[at]!r}")
        if start is not None and end is not None and at in (start, end):
            _require_single_days(file, start, end, has_no_id)
        elif platforms.stands_for(cells[at], "period_start", "any_period"):
            _refuse_weeks_and_months(file)
        return None
    periods, titled = [*cells, *file.header.title], _days_in_title(file)
    is_titled_day = len(titled) == 1 and any(titled[0])
    if not is_titled_day and start is not None and end is not None:
        _require_single_days(file, start, end, has_no_id)
        _set_dates(file, file.unknown.pop(start))
        del file.unknown[end]
        return None
    if not is_titled_day and (at_period := platforms.find("longer_period", periods)) is not None:
        _refuse(f"it says {periods[at_period]!r}, and has no column of days")
    source, days = ("title", titled) if titled else ("name", _days_in_name(file))
    if not days:
        raise UserError(
            f"{file.header.lacking(file.folder, [('date',)])}\n"
            "If it is a report of one day, put that day in its name, as in ads-2025-03-04.csv."
        )
    if len(days) > 1 or not any(days[0]):
        _refuse(f"its {source} gives a period, and it has no column of days")
    day = _one_day(file, days[0], source)
    _set_dates(file, DictionaryColumn([day], np.zeros(len(file), np.int8)))
    return source


def _refuse(evidence: str) -> NoReturn:
    raise UserError(f"it is not a daily report: {evidence}. Export it again, split by day.")


def _require_single_days(file: ParsedFile, start: int, end: int, has_no_id: Mask) -> None:
    """A row for the whole period that has no id is the report's total."""
    numbers: dict[dates.Readings, int] = {}
    first, last = (
        np.array(
            [numbers.setdefault(dates.readings(words.tidy(c)), len(numbers)) for c in coded.cells()]
        )[coded.codes]
        for coded in (file.cells[start], file.cells[end])
    )
    is_span = (first != last) & ~file.is_rejected
    if (is_span & ~has_no_id).any() or (is_span.any() and (is_span | file.is_rejected).all()):
        row = file.row_numbers[is_span.argmax()]
        _refuse(f"{is_span.sum():,} of its {len(file):,} rows span several days, as row {row} does")
    file.reject(is_span, TOTALS)


def _refuse_weeks_and_months(file: ParsedFile) -> None:
    """For a column that has the first day of each row's period, however long that is."""
    days = sorted(filter(None, {*file.columns["date"].values}))
    are_weeks = all((later - day).days % 7 == 0 for day, later in pairwise(days))
    if len(days) > 1 and (are_weeks or all(day.day == 1 for day in days)):
        _refuse("its dates are whole weeks or months apart")
    for line in file.header.title:
        if platforms.stands_for(line, "longer_period"):
            _refuse(f"it says {line!r}")


def _days_in_title(file: ParsedFile) -> list[dates.Readings]:
    lines = (line for line in file.header.title if not _MADE_ON.search(line))
    return [*dict.fromkeys(day for line in lines for day in dates.dates_in(line))]


def _days_in_name(file: ParsedFile) -> list[dates.Readings]:
    """The file's own name, or else its nearest folder's."""
    found = (dates.dates_in(part.replace("_", "-")) for part in reversed(file.name.split("/")))
    return [*dict.fromkeys(next(filter(None, found), []))]


def _one_day(file: ParsedFile, readings: dates.Readings, source: str) -> date:
    order = file.options.date_order or dates.settle_order([readings], file.name)
    if not order or not (day := readings[dates.ORDERS.index(order)]):
        raise UserError(
            f"its {source} does not show which part of its date is the day. Set date_order = "
            '"day-first" or "month-first".'
        )
    return day


def _set_dates(file: ParsedFile, coded: DictionaryColumn) -> None:
    column = {"date": untyped(file.layout.fields["date"], coded)}
    file.columns |= parse(column, file.row_numbers, file.options, file.name)[0]
