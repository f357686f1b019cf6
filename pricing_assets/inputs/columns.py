"""The columns with which tables say where their rows came from, and queries on them."""

from pricing_assets.warehouse.schema import Column, Table

DUPLICATE = "duplicate row"
CONFLICT = "conflicting duplicate"
"""The reasons of rows that repeat a key with the same values, and with others."""

SOURCE_FILE = Column("source_file", "VARCHAR", "The name of the input file.", required=True)
SOURCE_ROW = Column(
    "source_row", "INTEGER", "The row in that file, as a spreadsheet numbers it.", 1, required=True
)
REASON = Column("reason", "VARCHAR", "Why the row cannot be used.", required=True)
DETAIL = Column("detail", "VARCHAR", "The column and value, or the other row, at fault.")

LOADED_FILE = (
    SOURCE_FILE,
    Column("digest", "VARCHAR", "The SHA-256 of the file as it was read.", required=True),
    Column("read_with", "VARCHAR", "The reader's version and settings then.", required=True),
    Column("n_rows", "INTEGER", "Rows in the file.", 0, required=True),
    Column("n_warnings", "INTEGER", "Oddities met in reading it.", 0, required=True),
    Column("warnings", "VARCHAR", "Those oddities, one a line."),
)


def warnings_sql(files: Table) -> str:
    """Counts the warnings in a table of loaded files, and quotes those of the last few files."""
    return f"""
        SELECT
            sum(n_warnings),
            array_to_string(max_by(source_file || ': ' || warnings, source_file, 5), ' ')
        FROM {files.name}
        WHERE n_warnings > 0
    """


def rejections_sql(rejected: Table, condition: str = "true") -> str:
    """Counts rejected rows, in all and by reason."""
    return f"""
        SELECT sum(n), string_agg(format('{{}} ({{:,}})', reason, n), ', ' ORDER BY n DESC, reason)
        FROM (SELECT reason, count(*) AS n FROM {rejected.name} WHERE {condition} GROUP BY reason)
    """
