"""Reading text with commas, semicolons, tabs or bars between its cells, a block at a time."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from pricing_assets.errors import UserError
from pricing_assets.inputs import decoding, limits
from pricing_assets.inputs.cells import Cells, DictionaryColumn, Part
from pricing_assets.inputs.headers import HEADER_ROWS, Header, HeaderSearch
from pricing_assets.inputs.layout import Layout

_SEPARATORS = ",;\t|"
_HEAD_CHARACTERS = 1 << 16
_BLOCK_CHARACTERS = 1 << 22
_NOT_UNICODE = (
    "It is not UTF-8 and was read as Western European text. If letters look wrong, "
    'set encoding = "cp1250", "cp1251" or whichever it is.'
)


def delimited_part(file: IO[bytes], name: str, search: HeaderSearch) -> Part:
    code_page = search.options.encoding
    with decoding.as_text(file, next(decoding.chunks(file), b""), code_page) as text:
        lines = text.read(_HEAD_CHARACTERS).split("\n")[:HEADER_ROWS]
    headers = {}
    for separator in _SEPARATORS:
        # Each line on its own, so that a stray quote in a title cannot hide the header.
        headers[separator] = header = search.among(_cells(line, separator) for line in lines)
        if not header.missing and len(header.cells) > 1:
            break
    separator = max(headers, key=lambda s: (headers[s].fit, len(headers[s].cells)))
    return Part(
        name, headers[separator], partial(_read, file, separator, headers[separator], code_page)
    )


def _cells(line: str, separator: str) -> list[str]:
    try:
        row = pyarrow.csv.read_csv(
            pa.BufferReader(f"{line}\n".encode()),
            pyarrow.csv.ReadOptions(use_threads=False),
            pyarrow.csv.ParseOptions(delimiter=separator),
        )
    except pa.ArrowInvalid:  # an empty line, or an open quote
        return []
    return list(row.column_names)


def _read(file: IO[bytes], separator: str, header: Header, code_page: str | None) -> Cells:
    columns: dict[int, list[DictionaryColumn]] = {position: [] for position in header.positions}
    numbers = []
    malformed: dict[int, int] = {}
    last_row, n_kept, n_ragged, open_position = header.index + 1, 0, 0, None
    with decoding.as_text(file, _survey(file, header.layout), code_page) as text:
        warnings = [] if code_page or text.encoding.startswith("utf") else [_NOT_UNICODE]
        for block in _blocks(text, separator, header):
            rows, ragged = _parse(block, separator, len(header.cells))
            n_ragged += len(ragged)
            limits.refuse_above(n_ragged, limits.MAX_RAGGED_ROWS, "rows unlike its header in width")
            rows, widths = _mend(rows, ragged, separator, header)
            is_kept = ~_is_blank(rows)
            is_kept[list(widths)] = True
            for position, blocks in columns.items():
                blocks.append(
                    DictionaryColumn.of_array(rows[position].filter(is_kept).combine_chunks())
                )
            numbers.append(pa.array(np.flatnonzero(is_kept) + last_row + 1).cast(pa.int32()))
            malformed |= {last_row + 1 + at: width for at, width in widths.items()}
            last_row += len(rows)
            n_kept += len(numbers[-1])
            limits.refuse_above(n_kept, header.layout.max_rows, "rows")
            if not block.endswith(b"\n") and 1 < widths.get(len(rows) - 1, 0) < len(header.cells):
                raise UserError(
                    f"it is incomplete: it breaks off in row {last_row}. Download or copy it again."
                )
            if not block.endswith((b"\n", b'"')) and is_kept[-1]:
                open_position = widths.get(len(rows) - 1, len(header.cells)) - 1
    joined = {}
    for position in header.positions:
        joined[position] = DictionaryColumn.joined(columns.pop(position))
        pa.default_memory_pool().release_unused()
    row_numbers = pa.chunked_array(numbers, pa.int32()).to_numpy()
    return Cells(joined, row_numbers, malformed, warnings, open_position)


def _survey(file: IO[bytes], layout: Layout) -> bytes:
    """Refuse a huge or cut-off stream before it costs memory. Returns its first chunk that is
    not ASCII, which alone can show the encoding."""
    sample, n_lines = b"", 0
    for chunk in decoding.chunks(file):
        n_lines += int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == ord("\n")))
        limits.refuse_above(file.tell(), layout.max_bytes, "unpacked bytes")
        limits.refuse_above(n_lines - HEADER_ROWS, max(limits.MAX_LINES, layout.max_rows), "rows")
        if not sample and not chunk.isascii():
            sample = chunk
    return sample


def _blocks(text: IO[str], separator: str, header: Header) -> Iterator[bytes]:
    """The text below the header as UTF-8, in blocks of whole rows.

    Quotes are followed here because Arrow lets one that is never closed swallow the rows after it.
    """
    *_, header_line = (text.readline() for _ in range(header.index + 1))
    is_padded = 0 < header_line.count(separator) == header_line.count(f"{separator} ")
    plain, quoted = rf"[^{separator}\n]", r'"(?:[^"]|"")*"'
    cell = rf'(?:{quoted}|"[^"\n]*"[^"{separator}\n]{plain}*|[^"{separator}\n]{plain}*|)'
    row = rf"(?:{cell}[{separator}])*{cell}"
    n_lines, rest = header.index + 1, b""
    while more := text.read(_BLOCK_CHARACTERS):
        block = rest + more.encode()
        if is_padded:  # Arrow takes a quote after a space for part of the text
            block = _replace(block, rf"(^|[{separator}\n]) *({quoted})", r"\1\2")
        if b'"' in block:
            rest = _replace(block, rf"\A(?:{row}\n)*", "")
        else:
            rest = block[block.rfind(b"\n") + 1 :]
        if block := block[: len(block) - len(rest)]:
            n_lines += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
            yield block
        if len(rest) > limits.MAX_ROW_BYTES:
            break
    if unsound := _replace(rest, rf"\A(?:{row}\z|(?:{cell}[{separator}])*)", ""):
        line = n_lines + 1 + rest.count(b"\n", 0, len(rest) - len(unsound))
        raise UserError(
            f"a quote on line {line} is not closed properly, so the file is damaged or incomplete."
        )
    if len(rest) > limits.MAX_ROW_BYTES:
        raise UserError(f"a row is longer than {limits.MAX_ROW_BYTES:,} bytes.")
    if rest:
        yield rest


def _replace(block: bytes, pattern: str, by: str) -> bytes:
    """With Arrow's regular expressions, which never backtrack and so take linear time."""
    return bytes(pc.replace_substring_regex(pa.scalar(block), pattern, by).as_py())


def _parse(
    block: bytes, separator: str, width: int
) -> tuple[pa.Table, list[pyarrow.csv.InvalidRow]]:
    """The rows that have this many cells, and the others."""
    names = [str(position) for position in range(width)]
    ragged = []

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged.append(row)
        return "skip"

    rows = pyarrow.csv.read_csv(
        pa.BufferReader(block),
        # Only without threads does Arrow know the numbers of the rows it sets aside.
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(block) + 1),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    )
    return rows, ragged


def _mend(
    rows: pa.Table, ragged: list[pyarrow.csv.InvalidRow], separator: str, header: Header
) -> tuple[pa.Table, dict[int, int]]:
    """Put the ragged rows back in their places, and give the widths of the malformed ones.

    A row that differs from the header only by empty cells at the end is sound. Others are emptied.
    """
    if not ragged:
        return rows, {}
    width = rows.num_columns
    n_named = max(position for position, cell in enumerate(header.cells) if cell) + 1
    by_width = defaultdict(list)
    for row in ragged:
        by_width[row.actual_columns].append(row)
    tables = [rows]
    malformed: dict[int, int] = {}
    places = [np.delete(np.arange(len(rows) + len(ragged)), [row.number - 1 for row in ragged])]
    for n_cells, group in by_width.items():
        places.append(np.array([row.number - 1 for row in group]))
        cells, _ = _parse("".join(f"{row.text}\n" for row in group).encode(), separator, n_cells)
        surplus = cells if n_cells < n_named else cells.select(range(width, n_cells))
        is_sound = _is_blank(surplus)
        malformed |= dict.fromkeys(places[-1][~is_sound].tolist(), n_cells)
        empty = pa.repeat("", len(cells))
        kept = [pc.if_else(is_sound, column, "") for column in cells.columns[:width]]
        tables.append(pa.table([*kept, *[empty] * (width - n_cells)], rows.column_names))
    return pa.concat_tables(tables).take(np.argsort(np.concatenate(places))), malformed


def _is_blank(rows: pa.Table) -> NDArray[np.bool_]:
    is_blank = np.ones(len(rows), bool)
    for column in rows.columns:
        # 1A is the end-of-file mark of old DOS tools.
        is_blank &= pc.binary_length(pc.ascii_trim(column, " \t\n\x1a")).to_numpy() == 0
        if not is_blank.any():
            break
    return is_blank
