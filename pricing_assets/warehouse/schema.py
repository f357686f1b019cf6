"""Table declarations. DDL, comments, checks, Dagster metadata and docs all follow from these."""

from dataclasses import dataclass

INTEGER_TYPES = ("TINYINT", "SMALLINT", "INTEGER", "BIGINT")
FLOAT_TYPES = ("FLOAT", "DOUBLE")


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: object) -> str:
    """Text as an SQL string, for the statements that take no parameters (ATTACH, COMMENT)."""
    return "'" + str(text).replace("'", "''") + "'"


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    """A DuckDB type: VARCHAR, INTEGER, BIGINT, FLOAT, DOUBLE, BOOLEAN, DATE, BLOB, DOUBLE[]..."""
    description: str
    low: float | None = None
    high: float | None = None
    """`low` and `high` bound the values, inclusive. A run that breaks them publishes nothing."""
    required: bool = False
    """Never NULL."""


@dataclass(frozen=True)
class Table:
    name: str
    description: str
    grain: str
    """What one row stands for, to follow "One row per"."""
    key: tuple[str, ...]
    """The columns that are unique within a partition. NULL counts as a value."""
    columns: tuple[Column, ...]
    title: str = ""
    """What users call a result, such as "Price map". The UI is searched by it."""
    preview: str = ""
    """What follows `FROM table` to put first the rows that a person came for."""
    internal: bool = False
    """Bookkeeping or a stored model, which the UI and the manual keep out of the way."""
    version: int = 1
    """Raise it when this release cannot use rows that an earlier one stored, such as a model's."""
    view: str = ""
    """A SELECT over `sources` as they are published, with the partition column first.

    It makes this a view, for rows that are too many to store. Its step declares that it writes it,
    and writes its sources or reads them.
    """
    sources: tuple["Table", ...] = ()

    def __hash__(self) -> int:
        return hash(self.name)  # hashing every column's declaration would be slow

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def summary(self) -> str:
        return f"{self.description} One row per {self.grain}."


@dataclass(frozen=True)
class Partition:
    """One city or one market."""

    column: str
    name: str

    def __str__(self) -> str:
        return f"{self.column} {self.name}"


def partition_column(name: str) -> Column:
    """The first column of every stored table."""
    return Column(name, "VARCHAR", f"The {name}: the name of its input folder.", required=True)


def create_statements(table: Table, partitioned_by: str) -> list[str]:
    columns = (partition_column(partitioned_by), *table.columns)
    name = identifier(table.name)
    definitions = ", ".join(f"{identifier(column.name)} {column.type}" for column in columns)
    kind, body = ("VIEW", f"AS {table.view}") if table.view else ("TABLE", f"({definitions})")
    return [
        f"CREATE {kind} {name} {body}",
        f"COMMENT ON {kind} {name} IS {literal(table.summary)}",
        *(
            f"COMMENT ON COLUMN {name}.{identifier(column.name)} IS {literal(column.description)}"
            for column in columns
        ),
    ]
