"""Loading a market's hotels file."""

from collections.abc import Sequence

import pyarrow as pa

from pricing_assets.conversion.raw.tables import HOTEL_FILES, RAW_HOTELS, REJECTED_HOTELS
from pricing_assets.conversion.raw.vetting import read_market_file
from pricing_assets.errors import UserError
from pricing_assets.inputs.files import InputFile
from pricing_assets.inputs.options import Options
from pricing_assets.warehouse.draft import Draft


def load_file(tables: Draft, files: Sequence[InputFile], options: Options, forced: bool) -> None:
    """Replace the stored hotels, unless they came from this very file."""
    if len({file.digest for file in files}) > 1:
        names = " and ".join(file.name for file in files)
        raise UserError(f"{names} differ, and a market has one hotels file. Keep one of them.")
    file = files[0]
    loaded = tables.rows("SELECT source_file, digest, read_with FROM hotel_files")
    if not forced and (file.name, file.digest, options.read_with) in loaded:
        return
    rows = read_market_file(file.path, options)
    tables.write(RAW_HOTELS, rows.table.select(RAW_HOTELS.names))
    tables.write(REJECTED_HOTELS, rows.rejected.select(REJECTED_HOTELS.names))
    tables.write(HOTEL_FILES, pa.Table.from_pylist([rows.record(file.digest, options.read_with)]))
