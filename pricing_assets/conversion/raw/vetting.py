"""Reading any file of a market's folder. Its columns say what it is."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pricing_assets.conversion.labels import ALL
from pricing_assets.conversion.raw import platforms, split_rows, totals
from pricing_assets.conversion.raw.cut_off import refuse_cut_last_cell
from pricing_assets.conversion.raw.ids import Ids, labels_of, read_ids, refuse_rounded
from pricing_assets.conversion.raw.layout import FIGURES, HOTELS, IDS, MARKET_LAYOUTS
from pricing_assets.conversion.raw.report_days import read_days
from pricing_assets.conversion.raw.signals import Floats, as_structs, find_signals
from pricing_assets.errors import UserError
from pricing_assets.inputs import words
from pricing_assets.inputs.contents import Contents
from pricing_assets.inputs.currencies import currency_code
from pricing_assets.inputs.options import Options
from pricing_assets.inputs.parsed_file import ParsedFile
from pricing_assets.inputs.parsing import ARROW_TYPES
from pricing_assets.inputs.reading import naming, parse_file
from pricing_assets.inputs.repeats import reject_repeats

# An empty amount is zero only where there was nothing to pay for, or to earn from.
_ZERO_WITHOUT = {"cost": "n_clickouts", "impressions": "n_clickouts", "revenue": "n_bookings"}
_MICROS = re.compile(r"micros?(?![a-z])", re.IGNORECASE)  # millionths, as APIs give money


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
    refuse_rounded(file, file.columns["hotel_id"])
    file.require("hotel_id")
    file.refuse_if_mostly_rejected()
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
    totals.drop_footer(file)
    refuse_cut_last_cell(file)
    ids = read_ids(file)
    totals.reject_labelled_totals(file, ids)
    dated_by = read_days(file, ids.is_missing)
    for name in ("n_clickouts", "n_bookings"):
        _read_empty_as_zero(file, name)
    _leave_out_other_results(file)
    keys = split_rows.key_numbers(file)
    totals.reject_sums(file, ids, keys)
    file.require("date", *ids.required, "n_clickouts", "n_bookings")
    file.refuse_if_mostly_rejected()
    file.warn_of_unreadable_cells()
    found = find_signals(file)
    table = _by_day_and_pair(file, keys, {name: values for name, (_, values) in found.items()})
    _explain_summing(file, ids, len(table))
    span = pc.min_max(table["date"]).as_py()
    contents = file.contents(
        table,
        signals=list(found),
        first_date=span["min"],
        last_date=span["max"],
        dated_by=dated_by,
        platform=_platform(file),
        currency=currency_code(file),
        labels=labels_of(file, ids),
    )
    used = {header for header, _ in found.values()}
    ignored = [h for at, h in enumerate(file.header.cells) if at in file.unknown and h not in used]
    return replace(contents, ignored_columns=ignored)


def _platform(file: ParsedFile) -> str | None:
    cells, places = file.header.cells, file.header.places
    telling = ("date", "hotel_id", "n_clickouts", "n_bookings", "cost")
    used = [cells[places[name][0]] for name in telling if name in places]
    campaign = platforms.find("campaign", cells)
    return platforms.platform_of(used if campaign is None else [*used, cells[campaign]])


def _leave_out_other_results(file: ParsedFile) -> None:
    """Meta's results are whatever a campaign aims at, which may be views or clicks."""
    cells = file.header.cells
    at = platforms.find("result_type", cells)
    if at is None or not platforms.stands_for(
        cells[file.header.places["n_bookings"][0]], "results"
    ):
        return
    types, results = file.cells[at], file.columns["n_bookings"]
    is_other = np.array([platforms.mentions(str(c), "no_booking") for c in types.cells()], bool)
    if (rows := is_other[types.codes] & ~file.is_rejected).any():
        file.warnings.append(
            f"The results of {rows.sum():,} rows are no bookings, and were read as zero, such as "
            f"{types.cells()[types.codes[rows.argmax()]]!r}."
        )
        file.columns["n_bookings"] = results.without(rows, instead=0)


def _explain_summing(file: ParsedFile, ids: Ids, n_summed: int) -> None:
    """Rows are split by a known segment, or else by something that may be an id."""
    n_usable = int(np.count_nonzero(~file.is_rejected))
    unknown = [file.header.cells[at] for at in file.unknown]
    if n_summed == n_usable:
        return
    is_segmented = any(platforms.stands_for(h, "segment", "search_term") for h in unknown)
    if not ids.places and not is_segmented and not ids.is_named and unknown:
        raise UserError(
            f"{file.header.lacking(file.folder, [IDS])}\n"
            "To add up all the rows of each day instead, write hotel_id = []."
        )
    hints = [
        f" If a column holds the {name}, name it in the columns setting."
        for name in IDS
        if name not in ids.places and not is_segmented
    ]
    file.warnings.append(
        f"Its {n_usable:,} rows were summed into {n_summed:,}, one for each day and pair."
        + "".join(hints)
    )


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


def _by_day_and_pair(
    file: ParsedFile, keys: NDArray[np.int64], signals: dict[str, Floats]
) -> pa.Table:
    if is_split := split_rows.has_repeats(keys[~file.is_rejected]):
        split_rows.reject_exact_duplicates(file, keys)
    rows = np.flatnonzero(~file.is_rejected)
    # Stored in order of day, so that a query on recent days can skip the rest.
    dates = file.columns["date"]
    rows = rows[np.argsort(dates.ranks()[dates.codes[rows]], kind="stable")]
    figures = _figures(file, rows, keys[rows] if is_split else None)
    signals = {name: values[rows] for name, values in signals.items()}
    if "bid" in file.columns:  # a bid of zero is how exports say that there is none
        signals["bid"] = _amounts(file, "bid", rows)
        signals["bid"][signals["bid"] == 0] = np.nan
    if is_split:
        firsts, figures, signals = split_rows.summed(keys[rows], figures, signals)
        rows = rows[firsts]
    if "bid" in file.columns:
        figures["bid"] = signals.pop("bid")
    columns = {name: _ids(file, name, rows) for name in IDS}
    for name in list(figures):
        kind = ARROW_TYPES[file.layout.fields[name].column.type]
        columns[name] = pa.array(figures.pop(name), from_pandas=True).cast(kind)
    return file.table(rows, columns).append_column("signals", as_structs(signals, len(rows)))


def _ids(file: ParsedFile, name: str, rows: NDArray[np.intp]) -> pa.Array:
    if not (column := file.columns.get(name)):
        return pa.DictionaryArray.from_arrays(np.zeros(len(rows), np.int8), [ALL])
    filled = [ALL if value is None else value for value in column.values]
    return replace(column, values=filled).encoded(rows)


def _figures(
    file: ParsedFile, rows: NDArray[np.intp], keys: NDArray[np.int64] | None
) -> dict[str, Floats]:
    """The figures that the file has, NaN where unknown. `keys` are given if rows will be summed."""
    figures = {name: _amounts(file, name, rows) for name in FIGURES if name in file.columns}
    for name in figures.keys() & _ZERO_WITHOUT:
        values = figures[name]
        is_empty = np.isnan(values) & ~file.columns[name].is_unreadable()[rows]
        is_zero = figures[_ZERO_WITHOUT[name]] == 0
        if keys is not None and is_empty.any():  # an empty cell adds nothing to a given one
            is_zero |= np.isin(keys, keys[~np.isnan(values)])
        values[is_empty & is_zero] = 0
    return figures


def _amounts(file: ParsedFile, name: str, rows: NDArray[np.intp]) -> Floats:
    column, header = file.columns[name], file.header.cells[file.header.places[name][0]]
    values = np.array(column.values, float)
    if _MICROS.search(header):
        values /= 1e6
    return values[column.codes[rows]]
