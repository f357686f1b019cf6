"""Reading text with commas, semicolons, tabs or bars between its cells."""

import csv
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from io import StringIO

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from pricing_assets.errors import UserError
from pricing_assets.inputs import limits
from pricing_assets.inputs.cells import Cells, Coded, Part
from pricing_assets.inputs.layout import HEADER_ROWS, Header, Layout, find_header
from pricing_assets.inputs.options import Options

_SEPARATORS = ",;\t|"
_HEAD_BYTES = 1 << 16
# With further code pages among them, a few accents in Western text are taken for Cyrillic or
# Czech. Others are named by the `encoding` setting.
_WESTERN = ["cp1252", "latin_1"]
_UNICODE = ["utf_8", "utf_16"]


def delimited_part(data: bytes, name: str, layouts: Sequence[Layout], options: Options) -> Part:
    data, warnings = _as_utf8(data, options.encoding)
    lines = data[:_HEAD_BYTES].splitlines(keepends=True)[:HEADER_ROWS]
    texts = [line.decode(errors="ignore") for line in lines]
    headers = {}
    for separator in _SEPARATORS:
        headers[separator] = header = find_header(_split(texts, separator), layouts, options)
        if not header.missing and len(header.cells) > 1:
            break
    separator = max(headers, key=lambda s: (headers[s].n_known, len(headers[s].cells)))
    header = headers[separator]
    start = sum(map(len, lines[: header.index + 1]))
    return Part(name, header, partial(_read, data, start, separator, header, warnings))


def _as_utf8(data: bytes, encoding: str | None) -> tuple[bytes, list[str]]:
    # Every byte must decode, but only the header is judged on looks. Titles full of symbols
    # then cannot outvote valid UTF-8, and the order of the rows does not matter.
    match = charset_normalizer.from_bytes(
        data,
        cp_isolation=[*_UNICODE, encoding] if encoding else [*_UNICODE, *_WESTERN],
        steps=1,
        chunk_size=32,
        threshold=float("inf"),
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise UserError(f"it is not {encoding} text. Correct or remove the encoding setting.")
    warning = (
        "It is not UTF-8 and was read as Western European text. If letters look wrong, "
        'set encoding = "cp1250", "cp1251" or whichever it is.'
    )
    is_guess = not encoding and not match.encoding.startswith("utf")
    return str(match).removeprefix("\ufeff").encode(), [warning] if is_guess else []


def _split(lines: Sequence[str], separator: str) -> Iterator[list[str]]:
    """Each line on its own, so that a stray quote in a title cannot hide the header."""
    for line in lines:
        yield next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def _read(data: bytes, start: int, separator: str, header: Header, warnings: list[str]) -> Cells:
    positions = header.checked_positions()
    first_row = header.index + 2
    body = pa.py_buffer(data).slice(start)
    if data.find(b'"', start) >= 0:
        if data.find(f'{separator} "'.encode(), start) >= 0 and _is_padded(data, start, separator):
            body = pa.py_buffer(_without_padding(data[start:], separator))
        _refuse_unclosed_quote(body, separator, first_row)
    table, is_blank, ragged = _parse(body, separator, header, positions)

    numbers = np.arange(1, len(table) + len(ragged) + 1, dtype=np.int32)
    is_last_ragged = len(numbers) in ragged
    numbers = np.delete(numbers, [number - 1 for number in ragged])
    if is_blank.any():
        table, numbers = table.filter(~is_blank), numbers[~is_blank]
    mended, malformed = _mend(ragged, separator, header)
    if is_last_ragged and not data.endswith((b"\n", b"\r")):
        last = max(ragged)
        if last in malformed and 0 < ragged[last].count(separator) < len(header.cells) - 1:
            raise UserError(
                f"it is incomplete: it breaks off in row {last + first_row - 1}. "
                "Download or copy it again."
            )
    if mended:
        more = {name: [row[at] for row in mended.values()] for name, at in positions.items()}
        numbers = np.concatenate([numbers, np.array(list(mended), np.int32)])
        order = np.argsort(numbers)
        table, numbers = pa.concat_tables([table, pa.table(more)]).take(order), numbers[order]
    return Cells(
        {name: Coded.of(table[name]) for name in positions},
        numbers + np.int32(first_row - 1),
        {number + first_row - 1: fault for number, fault in malformed.items()},
        warnings,
    )


def _parse(
    body: pa.Buffer, separator: str, header: Header, positions: dict[str, int]
) -> tuple[pa.Table, np.typing.NDArray[np.bool_], dict[int, str]]:
    """The rows as wide as the header, which of them are blank, and the others' text by number."""
    names = [str(position) for position in range(len(header.cells))]
    schema = pa.schema([(name, pa.string()) for name in positions])
    ragged: dict[int, str] = {}
    batches, blanks, n_rows = [], [np.zeros(0, bool)], 0

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged[row.number] = row.text
        return "skip" if len(ragged) <= limits.MAX_RAGGED_ROWS else "error"

    try:
        reader = body.size and pyarrow.csv.open_csv(
            pa.BufferReader(body),
            # Only without threads does Arrow know the numbers of the rows it sets aside.
            pyarrow.csv.ReadOptions(
                column_names=names, use_threads=False, block_size=limits.MAX_ROW_BYTES
            ),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
        for batch in reader or []:
            n_rows += len(batch)
            limits.refuse_above(n_rows, header.layout.max_rows, "rows")
            batches.append(pa.record_batch([batch[at] for at in positions.values()], schema=schema))
            blanks.append(_blank_rows(batch))
    except pa.ArrowInvalid as error:
        limits.refuse_above(len(ragged), limits.MAX_RAGGED_ROWS, "rows unlike its header in width")
        raise UserError(f"a row is longer than {limits.MAX_ROW_BYTES:,} bytes.") from error
    return pa.Table.from_batches(batches, schema), np.concatenate(blanks), ragged


def _blank_rows(batch: pa.RecordBatch) -> np.typing.NDArray[np.bool_]:
    is_blank = np.ones(len(batch), bool)
    for column in batch.columns:
        is_blank &= pc.binary_length(pc.ascii_trim_whitespace(column)).to_numpy() == 0
        if not is_blank.any():
            break
    return is_blank


def _mend(
    ragged: dict[int, str], separator: str, header: Header
) -> tuple[dict[int, list[str]], dict[int, str]]:
    """Keep rows that differ from the header only by empty cells at the end; empty the rest."""
    width = len(header.cells)
    n_named = max(position for position, cell in enumerate(header.cells) if cell.strip()) + 1
    rows, malformed = {}, {}
    for number, text in ragged.items():
        cells = [text]
        with suppress(csv.Error):
            cells = next(csv.reader(StringIO(text, newline=""), delimiter=separator))
        if not "".join(cells).strip(" \t\x1a"):  # 1A is the end-of-file mark of old DOS tools
            continue
        if len(cells) < n_named or "".join(cells[width:]).strip():
            malformed[number] = f"{len(cells)} cells where the header has {width}"
            cells = [""] * width
        rows[number] = cells
    return rows, malformed


def _is_padded(data: bytes, header_end: int, separator: str) -> bool:
    """Whether the header has a space after every separator."""
    line = data[:header_end].splitlines()[-1].decode(errors="ignore")
    return line.count(separator) == line.count(separator + " ")


def _without_padding(body: bytes, separator: str) -> bytes:
    """Arrow takes a quote after a space for part of the text, so write such a file again."""
    rows = csv.reader(
        StringIO(body.decode(), newline=""), delimiter=separator, skipinitialspace=True, strict=True
    )
    rewritten = StringIO(newline="")
    try:
        csv.writer(rewritten, delimiter=separator).writerows(rows)
    except csv.Error as error:
        raise UserError(f"{rows.line_num} lines below its header: {error}.") from error
    return rewritten.getvalue().encode()


def _refuse_unclosed_quote(body: pa.Buffer, separator: str, first_line: int) -> None:
    """A quote that opens a cell and is never closed would silently swallow the rows after it."""
    plain = rf"[^{separator}\r\n]"
    cell = (
        rf'(?:"(?:[^"]|"")*"|"[^"\r\n]*"[^"{separator}\r\n]{plain}*|[^"{separator}\r\n]{plain}*|)'
    )
    offsets = pa.py_buffer(np.array([0, body.size], np.int64))
    whole = pa.Array.from_buffers(pa.large_binary(), 1, [None, offsets, body])
    sound_cells = rf"\A(?:{cell}[{separator}\r\n])*"
    if not pc.match_substring_regex(whole, rf"{sound_cells}{cell}\z")[0].as_py():
        rest = pc.replace_substring_regex(whole, sound_cells, "")[0].as_py()
        line = first_line + body.to_pybytes().count(b"\n", 0, body.size - len(rest))
        start = rest[:40].decode(errors="ignore")
        raise UserError(
            f"the quote that opens {start!r} on line {line} is not closed properly, "
            "so the file is damaged or incomplete."
        )
