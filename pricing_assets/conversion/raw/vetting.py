"""Reading any file of a market's folder. Its columns say what it is."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pricing_assets.conversion.raw import split_rows
from pricing_assets.conversion.raw.cut_off import open_cell
from pricing_assets.conversion.raw.layout import ALL, HOTELS, MARKET_LAYOUTS
from pricing_assets.conversion.raw.signals import Floats, as_maps, find_signals
from pricing_assets.errors import UserError
from pricing_assets.inputs import words
from pricing_assets.inputs.contents import Contents
from pricing_assets.inputs.options import Options
from pricing_assets.inputs.parsed_file import ParsedFile
from pricing_assets.inputs.reading import naming, parse_file
from pricing_assets.inputs.repeats import reject_repeats

_IDS = ("hotel_id", "advertiser_id")
# An empty amount is zero only where there was nothing to pay for, or to earn from.
_ZERO_WITHOUT = {"cost": "n_clickouts", "impressions": "n_clickouts", "revenue": "n_bookings"}


def read_market_file(
    path: Path, options: Options, name: str | None = None, market: str | None = None
) -> Contents:
    """`name` is what to call the file."""
    name = name or path.name
    with naming(path, name):
        return vet_market_file(parse_file(path, MARKET_LAYOUTS, options, name, market))


def vet_market_file(file: ParsedFile) -> Contents:
    if not len(file):
        file.warnings.append("It has a header but no rows.")
    return _vet_hotels(file) if file.layout is HOTELS else _vet_metrics(file)


def _vet_hotels(file: ParsedFile) -> Contents:
    """Of a hotel's rows, the most reviewed one stays."""
    _require(file, "hotel_id")
    table = file.table()
    n_clashing = reject_repeats(file, table, "hotel_id", prefer=["n_reviews"])
    if n_clashing > max(len(file) / 2, 10):
        raise UserError(
            f"{n_clashing:,} of its {len(file):,} rows share their hotel_id with a row that has "
            "other values. Combine them into one row each."
        )
    file.warn_of_unreadable_cells()
    if absent := [n for n in ("stars", "n_reviews", "rating", "city_id") if n not in file.columns]:
        file.warnings.append(f"It has no column {' or '.join(absent)}.")
    return file.contents(table.filter(~file.is_rejected))


def _vet_metrics(file: ParsedFile) -> Contents:
    last_cell = open_cell(file)
    ids = [name for name in _IDS if name in file.columns]
    ids = [name for name in ids if any(file.columns[name].values)] or ids
    for name in ("n_clickouts", "n_bookings"):
        _read_empty_as_zero(file, name)
    _require(file, "date", *ids, "n_clickouts", "n_bookings")
    file.warn_of_unreadable_cells()
    found = find_signals(file)
    table = _by_day_and_pair(file, {name: values for name, (_, values) in found.items()})
    if len(table) < (n_usable := int(np.count_nonzero(~file.is_rejected))):
        hints = [
            f" If a column holds the {n}, name it in the columns setting."
            for n in _IDS
            if n not in ids
        ]
        file.warnings.append(
            f"Its {n_usable:,} rows were summed into {len(table):,}, one for each day and pair."
            + "".join(hints)
        )
    span = pc.min_max(table["date"]).as_py()
    contents = file.contents(
        table,
        signals=list(found),
        open_cell=last_cell,
        first_date=span["min"],
        last_date=span["max"],
    )
    used = {header for header, _ in found.values()}
    return replace(contents, ignored_columns=[h for h in contents.ignored_columns if h not in used])


def _read_empty_as_zero(file: ParsedFile, name: str) -> None:
    """Exports leave a count of zero empty. The cells of a malformed row stay unknown."""
    column = file.columns[name]
    is_empty = [*map(words.is_no_value, column.cells)]
    if len(file) and all(is_empty):
        file.warnings.append(f"Every {name} cell is empty, and was read as zero.")
    if any(is_empty):
        values = [0 if empty else v for empty, v in zip(is_empty, column.values, strict=True)]
        is_unknown = column.rows_where(is_empty) & file.is_rejected
        file.columns[name] = replace(column, values=values).without(is_unknown)


def _require(file: ParsedFile, *names: str) -> None:
    file.require(*names)
    for name, column in file.columns.items():
        if (
            column.field.kind == "id"
            and (rounded := column.is_rounded_id() & ~file.is_rejected).any()
        ):
            raise UserError(
                f"a spreadsheet has rounded its ids ({file.place(name, rounded)}), so rows can no "
                "longer be told apart. Export it again with the ids as text."
            )
    file.refuse_if_mostly_rejected()


def _by_day_and_pair(file: ParsedFile, signals: dict[str, Floats]) -> pa.Table:
    keys = split_rows.key_numbers(file)
    split_rows.reject_sums(file, keys)
    if is_split := split_rows.has_repeats(keys[~file.is_rejected]):
        split_rows.reject_exact_duplicates(file, keys)
    rows = np.flatnonzero(~file.is_rejected)
    # Stored in order of day, so that a query on recent days can skip the rest.
    dates = file.columns["date"]
    rows = rows[np.argsort(dates.ranks()[dates.codes[rows]], kind="stable")]
    figures = _figures(file, rows)
    signals = {name: values[rows] for name, values in signals.items()}
    if bid := file.columns.get("bid"):  # a bid of zero is how exports say that there is none
        signals["bid"] = np.array([value or None for value in bid.values], float)[bid.codes[rows]]
    if is_split:
        firsts, figures, signals = split_rows.summed(keys[rows], figures, signals)
        rows = rows[firsts]
    if bid:
        figures["bid"] = signals.pop("bid")
    given = file.table(rows)
    columns = {name: given[name] for name in given.column_names}
    for name, values in figures.items():
        columns[name] = pa.array(values, from_pandas=True).cast(given[name].type)
    for name in _IDS:
        columns[name] = given[name].fill_null(ALL)
    return pa.table(columns | {"signals": as_maps(signals, len(rows))})


def _figures(file: ParsedFile, rows: NDArray[np.intp]) -> dict[str, Floats]:
    """The figures that the file has, NaN where unknown."""
    figures: dict[str, Floats] = {}
    for name in split_rows.FIGURES:
        if column := file.columns.get(name):
            figures[name] = values = np.array(column.values, float)[column.codes[rows]]
            if name in _ZERO_WITHOUT:
                is_empty = np.isnan(values) & ~column.is_unreadable()[rows]
                values[is_empty & (figures[_ZERO_WITHOUT[name]] == 0)] = 0
    return figures
