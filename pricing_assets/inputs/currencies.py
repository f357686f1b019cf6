"""Keeping amounts in different currencies from being taken for one."""

import re
from collections import Counter

import numpy as np

from pricing_assets.errors import UserError
from pricing_assets.inputs import numbers
from pricing_assets.inputs.layout import CURRENCY, CURRENCY_SUFFIX
from pricing_assets.inputs.parsed_file import ParsedFile
from pricing_assets.inputs.parsing import Mask, TypedColumn

_MOST_STRAYS = 0.1
"""With a larger share of its prices in other currencies, a file has no currency of its own."""


def keep_one_currency(file: ParsedFile) -> None:
    """Make unreadable the amounts whose sign, or row's currency, is not the usual one."""
    stated = file.columns.get(CURRENCY.name)
    for name, column in file.columns.items():
        if column.field.kind not in ("price", "money"):
            continue
        is_foreign, found = _foreign(column)
        if stated and len(found) < 2:
            is_foreign, found = _foreign(stated)
        if len(found) < 2:
            continue
        mixture = f"{name} is in {' and '.join(found)} ({file.place(name, is_foreign)})"
        if file.layout.is_needed(name) and is_foreign.sum() > max(1, _MOST_STRAYS * len(file)):
            raise UserError(f"its {mixture}. Convert them to one currency.")
        file.warnings.append(f"Its {mixture}. Only amounts in {found[0]} were read.")
        file.columns[name] = column.without(is_foreign)


def currency_code(file: ParsedFile) -> str | None:
    """The currency that a column, a header or the amounts' sign names. `$` could be many."""
    rows = np.flatnonzero(~file.is_rejected)
    money = [name for name, column in file.columns.items() if column.field.kind == "money"]
    headers = (file.header.cells[file.header.places[name][0]] for name in money)
    named = [found[1] for found in map(CURRENCY_SUFFIX.search, headers) if found]
    if stated := file.columns.get(CURRENCY.name):
        counts = np.bincount(stated.codes[rows], minlength=len(stated.cells))
        named += [str(stated.cells[at]).upper() for at in np.argsort(-counts) if counts[at]]
    for column in (file.columns[name] for name in money):
        firsts = (code for code in column.codes[rows[:100]] if column.values[code] is not None)
        named += [numbers.currency_sign(column.cells[code]) for code in firsts]
    return next(filter(None, map(_iso_code, filter(None, named))), None)


def _iso_code(sign: str) -> str | None:
    if re.fullmatch("[A-Z]{3}", sign):
        return sign
    from babel import Locale  # slow to load, and seldom needed

    signs = {s: code for code, s in Locale("en").currency_symbols.items() if s not in "$¥"}
    return (signs | {"US$": "USD", "AU$": "AUD"}).get(sign)


def _foreign(column: TypedColumn) -> tuple[Mask, list[str]]:
    """The rows in another currency than most, and all currencies from the most frequent."""
    is_code = column.field.column is CURRENCY
    names = [
        "" if value is None else numbers.currency(value.upper() if is_code else cell)
        for cell, value in zip(column.cells, column.values, strict=True)
    ]
    if len({*names} - {""}) < 2:
        return np.zeros(0, bool), []
    counts: Counter[str] = Counter()
    for name, count in zip(names, column.counts, strict=True):
        counts[name] += count
    found = sorted(filter(None, counts), key=lambda name: (-counts[name], name))
    return column.rows_where([name not in ("", found[0]) for name in names]), found
