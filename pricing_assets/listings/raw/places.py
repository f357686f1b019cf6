"""Places to be quoted, in the shape of modelled_listings but with no price."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from pricing_assets.errors import UserError
from pricing_assets.inputs.cells import Cells, DictionaryColumn
from pricing_assets.inputs.headers import Header
from pricing_assets.inputs.layout import Field, simplified, unknown_column
from pricing_assets.inputs.options import Options
from pricing_assets.inputs.parsed_file import ParsedFile
from pricing_assets.listings.raw.identity import identified
from pricing_assets.listings.raw.layout import PLACES
from pricing_assets.listings.raw.snapshot import reject_bad_locations
from pricing_assets.listings.raw.tables import MODELLED_LISTINGS


def read_places(path: Path, settings: Options, city: str | None = None) -> pd.DataFrame:
    """Every row of a listings file in its order. A row with no usable location has NaN for it."""
    from pricing_assets.inputs.reading import naming, parse_file  # a single quote needs no reader

    with naming(path, path.name):
        file = parse_file(path, [PLACES], settings, path.name, city)
        places = _frame(file)
        file.refuse_if_mostly_rejected()
    return places


def place_from_text(values: Mapping[str, str]) -> pd.DataFrame:
    """One place from `column=value` pairs, which must give latitude and longitude."""
    columns = {}
    for given, text in values.items():
        if not (name := PLACES.name_for(given)):
            raise UserError(
                "A place's own price plays no part in its quote; leave it out."
                if simplified(given) == "price"
                else unknown_column(given, [PLACES])
            )
        columns[name] = DictionaryColumn.of([text])
    if missing := [name for (name,) in PLACES.needed if name not in columns]:
        raise UserError(f"A place needs {' and '.join(missing)}.")
    options = Options.model_construct(decimal_mark=".")
    header = Header(PLACES, 0, list(columns), {name: [at] for at, name in enumerate(columns)})
    cells = Cells(dict(enumerate(columns.values())), np.ones(1, np.int32))
    try:
        file = ParsedFile("", header, cells, options)
    except UserError as error:
        raise UserError("A date is ambiguous; write it as YYYY-MM-DD.") from error
    for name, column in file.columns.items():
        if column.is_unreadable()[0] or (PLACES.is_needed(name) and column.is_null()[0]):
            wanted = _wanted(column.field)
            raise UserError(f"{name} cannot be {column.cells[0]!r}. It takes {wanted}.")
    place = _frame(file)
    if file.is_rejected[0]:
        raise UserError("A place cannot lie at 0, 0, which stands for a missing location.")
    return place


def _wanted(field: Field) -> str:
    low, high = field.column.low, field.column.high
    if field.column.type != "DOUBLE":
        return {"boolean": "yes or no", "date": "a date, as YYYY-MM-DD"}.get(field.kind, "a name")
    return "a number" + f" from {low}" * (low is not None) + f" to {high}" * (high is not None)


def _frame(file: ParsedFile) -> pd.DataFrame:
    table, _ = identified(file)
    reject_bad_locations(file, table)
    table = table.append_column("price", pa.nulls(len(table), pa.float64()))
    table = table.append_column("snapshot_date", pa.nulls(len(table), pa.date32()))
    places: pd.DataFrame = table.select(MODELLED_LISTINGS.names).to_pandas(
        date_as_object=False, types_mapper={pa.bool_(): pd.BooleanDtype()}.get
    )
    places.loc[file.is_rejected, ["latitude", "longitude"]] = np.nan
    dates = [column.name for column in MODELLED_LISTINGS.columns if column.type == "DATE"]
    return places.astype(dict.fromkeys(dates, "datetime64[us]"))
