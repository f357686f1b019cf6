"""Queries on one partition's tables."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pricing_assets.errors import UserError
from pricing_assets.warehouse import builds
from pricing_assets.warehouse.connection import Connection
from pricing_assets.warehouse.schema import Partition, Table, identifier

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa


def sql_beside(module_file: str, name: str) -> str:
    """The text of `sql/<name>.sql` in the folder of a module; pass `__file__`."""
    return (Path(module_file).parent / "sql" / f"{name}.sql").read_text(encoding="utf-8")


class Reader:
    """Shows each table under its own name, with one partition's rows and no partition column.

    In every query a keyword argument is bound to `$name`, or, if it is a DataFrame or an Arrow
    table, can be selected from as `name`.
    """

    def __init__(
        self,
        connection: Connection,
        partition: Partition,
        tables: Iterable[Table],
        stored_versions: Mapping[str, int] | None = None,
    ):
        self._stored_versions = stored_versions or {}
        self.partition = partition
        self.connection = connection
        self._visible = {table.name: table for table in tables}
        self._views: dict[str, str] = {}
        connection.execute("SET VARIABLE partition_name = $name", {"name": partition.name})

    def read(self, table: Table, columns: Iterable[str] | None = None) -> pd.DataFrame:
        """A table in key order."""
        chosen = ", ".join(map(identifier, columns or table.names))
        order = ", ".join(map(identifier, table.key)) or "ALL"
        return self.frame(f"SELECT {chosen} FROM {table.name} ORDER BY {order}")

    def frame(self, sql: str, /, **arguments: Any) -> pd.DataFrame:
        with self._bound(sql, arguments) as parameters:
            return self.connection.execute(sql, parameters).df()

    def arrow(self, sql: str, /, **arguments: Any) -> pa.Table:
        """Quicker than `frame` for many texts or lists, as it makes no Python object of each."""
        with self._bound(sql, arguments) as parameters:
            return self.connection.sql(sql, params=parameters).to_arrow_table()

    def large_frame(self, sql: str, /, **arguments: Any) -> pd.DataFrame:
        """By way of Arrow, for millions of texts. Integers with a NULL among them become floats."""
        frame: pd.DataFrame = self.arrow(sql, **arguments).to_pandas(date_as_object=False)
        return frame

    def rows(self, sql: str, /, **arguments: Any) -> list[tuple[Any, ...]]:
        with self._bound(sql, arguments) as parameters:
            return self.connection.execute(sql, parameters).fetchall()

    def value(self, sql: str, /, **arguments: Any) -> Any:
        """The first value of the first row, or None if there is no row."""
        rows = self.rows(sql, **arguments)
        return rows[0][0] if rows else None

    def trial(self, *tables: Table) -> dict[str, Any]:
        """The settings on trial that these published tables reflect, or else that any does."""
        stored = builds.read(self.connection).get(self.partition, {})
        return builds.overrides_behind(stored, [table.name for table in tables] or self._visible)

    def _select(self, table: Table) -> str:
        if self._stored_versions.get(table.name, table.version) != table.version:
            raise UserError(
                f"{self.partition} was last built by another release, whose {table.name} this one "
                "cannot use. `pricing run` builds it again."
            )
        columns = ", ".join(map(identifier, table.names))
        if table.view:
            sources = ", ".join(
                f"{source.name} AS NOT MATERIALIZED (SELECT getvariable('partition_name') "
                f"AS {self.partition.column}, * FROM ({self._select(source)}))"
                for source in table.sources
            )
            return f"WITH {sources} SELECT {columns} FROM (\n{table.view}\n)"
        return (
            f"SELECT {columns} FROM store.main.{table.name} AS stored "
            f"WHERE {self.partition.column} = getvariable('partition_name')"
        )

    def _store_for(self, tables: list[Table]) -> AbstractContextManager[None]:
        """Whatever keeps `store` attached while these tables are read."""
        return nullcontext()

    @contextmanager
    def _bound(self, sql: str, arguments: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
        """Provide the tables that `sql` names, and yield the parameters that it takes."""
        words = set(re.findall(r"\$?\w+", sql))
        tables = [table for name, table in self._visible.items() if name in words]
        frames = {name: data for name, data in arguments.items() if _is_tabular(data)}
        with self._store_for(_stored_under(tables)):
            try:
                for name in (self._views.keys() - self._visible.keys()) & {*map(str.lower, words)}:
                    self.connection.execute(f"DROP VIEW temp.{name}")
                    del self._views[name]
                for table in tables:
                    self._provide(table)
                for name, data in frames.items():
                    self.connection.register(name, data)
                yield {name: value for name, value in arguments.items() if f"${name}" in words}
            finally:
                for name in frames:
                    self.connection.unregister(name)

    def _provide(self, table: Table) -> None:
        """Making a view takes as long as a small query, so it stays until its rows move."""
        if self._views.get(table.name) != (select := self._select(table)):
            self.connection.execute(f"CREATE OR REPLACE TEMP VIEW {table.name} AS {select}")
            self._views[table.name] = select


def _stored_under(tables: Iterable[Table]) -> list[Table]:
    """With each view replaced by the tables that hold its rows."""
    return [s for t in tables for s in (_stored_under(t.sources) if t.view else [t])]


def _is_tabular(data: object) -> bool:
    return hasattr(data, "__arrow_c_stream__") and not hasattr(data, "dtype")
