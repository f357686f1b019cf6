"""The declaration of a ledger, and the columns that say where a row came from."""

from pricing_assets.warehouse.schema import Column, Table

ARRIVAL = Column("arrival", "INTEGER", "The order of arrival: higher is later.", required=True)
CONTENT = Column(
    "content", "INTEGER", "The number under which the file's rows are stored.", required=True
)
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


def ledger_table(name: str, files: str) -> Table:
    """The table whose rows are `Delivery` objects."""
    return Table(
        name=name,
        description=f"The ledger of {files}: every version that has arrived.",
        grain="version of a file",
        key=("arrival",),
        internal=True,
        columns=(
            ARRIVAL,
            Column("batch", "INTEGER", "Shared by files that arrived together.", required=True),
            Column("arrived_on", "DATE", "The day it was first loaded; null if unknown."),
            Column("kind", "VARCHAR", "What its columns say that it is.", required=True),
            Column("version", "INTEGER", "Its number among the files of this name.", 1),
            *LOADED_FILE,
            Column("n_bytes", "BIGINT", "The size of the file; null if unknown.", 0),
            Column("n_usable", "INTEGER", "Rows that are not rejected.", 0, required=True),
            Column("facts", "VARCHAR", "What else the reader found, as JSON.", required=True),
            Column("set_aside", "VARCHAR", "Why some or all of it is not used."),
            Column("is_latest", "BOOLEAN", "Whether it is what its name held last.", required=True),
            Column("in_folder", "BOOLEAN", "Whether the file is still there.", required=True),
            Column("is_forgotten", "BOOLEAN", "Taken back, but still there.", required=True),
            CONTENT,
            Column("file_id", "INTEGER", "Shared by the versions of one file.", required=True),
            Column("source", "VARCHAR", "Of metrics: its source's folder; empty at the top."),
            Column("role", "VARCHAR", "Of metrics: export, re-export, fix, or why it is unused."),
            Column("series", "VARCHAR", "Only from format 1 or 2: the files it was compared with."),
        ),
    )


def is_ledger(table: Table) -> bool:
    return table.columns == ledger_table(table.name, "").columns
