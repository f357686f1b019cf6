"""Telling tables from the other files that people keep beside them."""

from collections.abc import Sequence

from pricing_assets.inputs.files import InputFile

TABLE_ENDINGS = (".csv", ".tsv", ".gz", ".zip", ".parquet", ".xlsx", ".xlsm", ".xls")
TEXT_ENDINGS = (*TABLE_ENDINGS, ".txt")
"""For files whose name already says that they are input; otherwise .txt is taken for notes."""
SHAPE_ENDINGS = (".geojson",)


def tables_among(
    files: Sequence[InputFile], endings: tuple[str, ...]
) -> tuple[list[InputFile], str]:
    """The files to read, and a note that names the others."""
    tables = [file for file in files if file.name.lower().endswith(endings)]
    others = ", ".join(file.name for file in files if not file.name.lower().endswith(endings))
    return tables, others and f"Passed over, as they are not {' '.join(endings)}: {others}."
