"""`pricing sql`: one query, or a shell, on the published tables."""

import shutil
import sys
from contextlib import redirect_stdout, suppress
from importlib import import_module
from io import StringIO

import duckdb

from pricing_assets.cli.terminal import show, tell, write_csv
from pricing_assets.errors import UserError
from pricing_assets.home import Home
from pricing_assets.warehouse.connection import Connection
from pricing_assets.warehouse.published import open_published

_MOST_ROWS_SHOWN = 10_000  # past this, the first and last are shown; --csv writes all
_ROWS_AT_A_TIME = 10_000
_WIDTH_OF_A_PIPE = 100_000


def query_or_shell(home: Home, query: str | None, as_csv: bool) -> None:
    with open_published(home) as connection:
        connection.execute("USE store")
        if query is None and sys.stdin.isatty():
            _shell(connection, as_csv)
        else:
            _answer(connection, sys.stdin.read() if query is None else query, as_csv)


def _answer(connection: Connection, query: str, as_csv: bool) -> None:
    try:
        result = connection.sql(query) if connection.extract_statements(query) else None
        if result is not None and as_csv:
            _write_csv(connection, result)
        elif result is not None:
            _show_table(result)
    except duckdb.Error as error:
        raise UserError(str(error)) from error
    except RuntimeError as error:  # how DuckDB passes on Ctrl-C
        raise UserError(f"{error}.") from error


def _show_table(result: duckdb.DuckDBPyRelation) -> None:
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else _WIDTH_OF_A_PIPE
    with redirect_stdout(StringIO()) as table:
        result.show(max_width=width, max_rows=_MOST_ROWS_SHOWN)
    show(table.getvalue().rstrip())


def _write_csv(connection: Connection, result: duckdb.DuckDBPyRelation) -> None:
    # DuckDB spells the values, so that dates, lists and booleans look as they do in its own output.
    cells = result.project(", ".join(f"#{n + 1}::VARCHAR" for n in range(len(result.columns))))
    rows = connection.execute(cells.sql_query()).fetchmany(_ROWS_AT_A_TIME)
    write_csv([result.columns])
    while rows:
        write_csv(rows)
        rows = connection.fetchmany(_ROWS_AT_A_TIME)


def _shell(connection: Connection, as_csv: bool) -> None:
    with suppress(ImportError):
        import_module("readline")  # gives input() line editing and history
    tell("End a query with a semicolon. `show tables;` lists the tables. Ctrl-D leaves.")
    lines: list[str] = []
    while True:
        try:
            lines.append(input("    ...> " if lines else "pricing> "))
            if not lines[-1].rstrip().endswith(";"):
                continue
            _answer(connection, "\n".join(lines), as_csv)
        except UserError as error:
            tell(str(error))
        except KeyboardInterrupt:
            tell("")
        except EOFError:
            return
        lines = []
