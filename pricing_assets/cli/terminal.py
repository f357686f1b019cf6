"""Writing users' text to a terminal or a CSV file so that it stays text."""

import csv
import re
import sys
from collections.abc import Iterable, Sequence

_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_FORMULA = re.compile(r"[\t\r]|\s*(?!-+\Z|-\d+(\.\d+)?(e[-+]?\d+)?\Z)[-+=@]")


def printable(text: str) -> str:
    """With escape sequences and other control characters spelled out."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def show(text: str = "") -> None:
    """A result, on standard output."""
    print(printable(text))


def tell(text: str) -> None:
    """Progress or an error, on standard error, in one write so that workers' lines do not mix."""
    sys.stderr.write(printable(text) + "\n")


def show_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    lines = [[printable(" ".join(cell.split())) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        show("  " + "  ".join(map(str.ljust, line, widths)).rstrip())


def spreadsheet_safe(value: object) -> object:
    """Text that a spreadsheet would run as a formula gets a leading `'`."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def write_csv(rows: Iterable[Sequence[object]]) -> None:
    """CSV on standard output."""
    on_screen = sys.stdout.isatty()

    def cell(value: object) -> object:
        safe = spreadsheet_safe(value)
        return printable(safe) if on_screen and isinstance(safe, str) else safe

    csv.writer(sys.stdout, lineterminator="\n").writerows(map(cell, row) for row in rows)
