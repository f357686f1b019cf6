"""The one reader: from any table file to typed rows."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa

from pricing_assets.errors import UserError
from pricing_assets.inputs.containers import open_table
from pricing_assets.inputs.currencies import keep_one_currency
from pricing_assets.inputs.headers import HeaderSearch
from pricing_assets.inputs.layout import Layout
from pricing_assets.inputs.options import Options
from pricing_assets.inputs.parsed_file import ParsedFile
from pricing_assets.inputs.totals import reject_totals


def parse_file(
    path: Path, layouts: Sequence[Layout], options: Options, name: str, folder: str | None
) -> ParsedFile:
    """Read a file as the layout that it fits best. `folder` is its city or market, if known."""
    with open_table(path, HeaderSearch(layouts, options, name)) as part:
        part.header.check(folder or "NAME")
        file = ParsedFile(name, part.header, part.read(), options, folder or "NAME")
    file.warnings += part.warnings
    pa.default_memory_pool().release_unused()
    reject_totals(file)
    keep_one_currency(file)
    return file


@contextmanager
def naming(path: Path, name: str) -> Iterator[None]:
    """Begin every refusal with the file's name."""
    if name.encode(errors="replace").decode() != name:
        raise UserError(f"The name {name!a} is not valid text. Rename the file.")
    try:
        if path.stat().st_size == 0:
            raise UserError("it is empty.")
        yield
    except UserError as error:
        raise UserError(f"{name}: {error}") from error
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}.") from error
