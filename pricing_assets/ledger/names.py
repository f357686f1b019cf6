"""What a file's name says: its place in natural order, and the series that it belongs to."""

import re
from typing import Any

from natsort import natsort_key

_ENDINGS = re.compile(r"(\.(csv|tsv|txt|gz|zip|parquet|xls[xm]?|geojson|json))+$")


def natural_order(name: str) -> Any:
    """A sort key that puts metrics.csv before metrics-fix.csv, and 9 before 10."""
    return natsort_key(_stem(name)), name


def series_of(name: str) -> str:
    """The name without its numbers, which successive exports of one report share."""
    return " ".join(re.findall(r"[^\W\d_]+", _stem(name)))


def _stem(name: str) -> str:
    return _ENDINGS.sub("", name.casefold())
