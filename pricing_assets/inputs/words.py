"""Texts, ids, and yes or no."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal

from pricing_assets.inputs.cells import Cell

_NOTHING = frozenset(["", "NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "NaN", "nan", r"\N"])
_NO_VALUE = frozenset(["na", "n/a", "nan", "nat", "null", "none", "-", "--", "–", "—", "?"])
_BOOLEANS = dict.fromkeys(["t", "true", "y", "yes", "1", "1.0", "verified"], True) | dict.fromkeys(
    ["f", "false", "n", "no", "0", "0.0", "unconfirmed"], False
)
_GUARDED = re.compile(r'="(.*)"|\'(\d+)')  # how people keep Excel from rounding an id
_GROUPED = re.compile(r"[1-9]\d{0,2}([,. '])\d{3}(?:\1\d{3})*")
_WHOLE = re.compile(r"(\d+)[.,]0+")
_EXPONENT = re.compile(r"(\d(?:[.,]\d+)?)[eE]\+(\d\d?)")
_SPREADSHEET_DIGITS = 15
_SHOWN_IN_FULL = 11  # a spreadsheet shows longer numbers with an exponent


def tidy(cell: Cell) -> Cell:
    """The cell with its text cleaned. Empty text if it has no value."""
    if isinstance(cell, bytes):
        cell = cell.decode(errors="replace")
    if not isinstance(cell, str):
        return "" if cell is None or cell != cell else cell
    text = cleaned(cell)
    return "" if text in _NOTHING else text


def cleaned(text: str) -> str:
    """Without what editors and systems change unseen."""
    text = text.replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.replace("\xa0", " ").replace("\ufeff", ""))
    return text.strip()


def is_no_value(cell: Cell) -> bool:
    """Whether a tidy cell stands for a missing number, date or yes or no."""
    return isinstance(cell, str) and (not cell or cell.lower() in _NO_VALUE)


def boolean(cell: Cell) -> bool | None:
    if isinstance(cell, str):
        return _BOOLEANS.get(cell.lower().rstrip("."))
    return bool(cell) if cell in (0, 1) else None


def label(cell: Cell) -> str:
    """A ZIP code that went through a column of floats is still the same place."""
    return whole[1] if (whole := _WHOLE.fullmatch(str(cell))) else str(cell)


def identifier(cell: Cell) -> str:
    """An id without the dress of a number. One that has lost digits keeps its exponent."""
    if isinstance(cell, float) and 10**_SPREADSHEET_DIGITS <= cell < float("inf"):
        return f"{Decimal(f'{cell:.15g}').normalize():E}"
    if not isinstance(cell, str):
        return label(cell)
    if cell.isascii() and cell.isalnum():
        return cell
    text = unicodedata.normalize("NFKC", cell)
    if guarded := _GUARDED.fullmatch(text):
        return guarded[1] or guarded[2] or ""
    if grouped := _GROUPED.fullmatch(text):
        return text.replace(grouped[1], "")
    if parts := _EXPONENT.fullmatch(text):
        value = Decimal(text.replace(",", "."))
        n_digits, n_given = int(parts[2]) + 1, max(1, len(parts[1]) - 1)
        is_exact = n_digits <= _SHOWN_IN_FULL or n_digits <= min(n_given, _SPREADSHEET_DIGITS)
        return str(int(value)) if is_exact and value == int(value) else f"{value.normalize():E}"
    return label(text)


def rounded_ids(ids: Sequence[str]) -> set[str]:
    """The distinct ids that lost digits: 1.18E+18, or long ones that all end in zeros."""
    long = [text for text in ids if len(text) > _SPREADSHEET_DIGITS + 1 and text.isdigit()]
    all_zeroed = len(long) > 1 and not any(text[_SPREADSHEET_DIGITS:].strip("0") for text in long)
    shortened = {text for text in ids if "E+" in text and _EXPONENT.fullmatch(text)}
    return shortened.union(long if all_zeroed else ())
