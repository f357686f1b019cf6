"""The columns with which tables say where their rows came from."""

from pricing_assets.warehouse.schema import Column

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
