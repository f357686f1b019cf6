"""The other numeric columns of a metrics file, which the forecast may learn from."""

import re
import unicodedata

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pricing_assets.conversion.raw import platforms
from pricing_assets.inputs import numbers, words
from pricing_assets.inputs.cells import Cell, DictionaryColumn
from pricing_assets.inputs.layout import Field
from pricing_assets.inputs.options import DecimalMark
from pricing_assets.inputs.parsed_file import ParsedFile
from pricing_assets.warehouse.schema import Column

Floats = NDArray[np.float64]

_LABELS = (
    r"ids?|key|code|ref|zip|postcode|number|no|nr|date|ymd|time|timestamp|year|quarter|month|week"
    r"|weekday|dow|hour|hotel|advertiser|campaign|account|group|name|type|device|segment"
)
_OUTCOMES = (
    r"conv|convs|conversions?|converted|cvr|cr|c2b|roas|roi|return|cpa|cpo|cos|acos|acquisitions?"
    r"|bookings?|booked|purchases?|orders?|checkouts?|transactions?|sales?|results?|revenue|rev"
    r"|value|profit|margin|commission|cancellations?|nights|aov|abv|rpc|epc|gmv"
    r"|units?|sold|leads?|cpl|installs?|registrations?|subscriptions?|refunds?|assists?|wert"
)
# A label ends the name (`campaign_id`, but not `hotel_rank`); an outcome may stand anywhere in it.
_NO_SIGNAL = re.compile(rf"(?:^|_)(?:(?:{_LABELS})$|(?:{_OUTCOMES})(?:_|$))|^(?:id|identif[^_]*)_")
_FIELD = Field(Column("signal", "DOUBLE", "Any number."), "number", ())
_MOST_SIGNALS = 30
_LEAST_READABLE = 0.8
_CELLS_TO_TRY = 200


def find_signals(file: ParsedFile) -> dict[str, tuple[str, Floats]]:
    """By name in lower case with underscores: the header, and each row's value or NaN."""
    found: dict[str, tuple[str, Floats]] = {}
    for position, coded in file.unknown.items():
        header = file.header.cells[position]
        name = _name(header)
        if _NO_SIGNAL.search(name) or platforms.mentions(header, "outcome"):
            continue
        if name in found or len(found) == _MOST_SIGNALS:
            continue
        if (values := _values(coded, file.decimal_mark)) is not None:
            found[name] = header, values
    return found


def as_structs(signals: dict[str, Floats], n_rows: int) -> pa.Array:
    """Each row's values by name, null where unknown; null as a whole if it has none."""
    if not signals:
        return pa.nulls(n_rows)
    names = sorted(signals)
    values = [pa.array(signals[name], from_pandas=True) for name in names]
    has_none = np.logical_and.reduce([np.isnan(each) for each in signals.values()])
    return pa.StructArray.from_arrays(values, names, mask=pa.array(has_none))


def _name(header: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", header))
    return "_".join(re.findall(r"[^\W_]+", spaced.lower()))


def _values(coded: DictionaryColumn, file_mark: DecimalMark | None) -> Floats | None:
    """None for a column that is not numeric, or whose numbers are ambiguous."""
    if not _is_numeric(coded.cells(_CELLS_TO_TRY)):
        return None
    readings = [numbers.readings(words.tidy(cell)) for cell in coded.cells()]
    mark = None
    if any(map(numbers.is_ambiguous, readings)):
        counts = np.bincount(coded.codes, minlength=len(readings)).tolist()
        if not (mark := numbers.settle_mark(readings, counts, _FIELD, None, file_mark)):
            return None
    values = [numbers.choose(both, mark) for both in readings]
    return np.array([v if numbers.fits(v, _FIELD) else None for v in values], float)[coded.codes]


def _is_numeric(cells: list[Cell]) -> bool:
    given = [cell for cell in map(words.tidy, cells) if not words.is_no_value(cell)]
    n_readable = sum(numbers.readings(cell) != (None, None) for cell in given)
    return n_readable > 0 and n_readable >= _LEAST_READABLE * len(given)
