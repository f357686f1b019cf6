"""`pricing sql`: one query, or a shell, on the published tables."""

import shutil
import sys
from contextlib import redirect_stdout, suppress
from importlib import import_module
from io import StringIO
from itertools import chain, islice
from pathlib import Path

import duckdb

from pricing_assets.cli.export import QueryResult, export, writer_for
from pricing_assets.cli.terminal import show, tell, write_csv
from pricing_assets.errors import UserError
from pricing_assets.home import Home
from pricing_assets.warehouse import builds, versions
from pricing_assets.warehouse.connection import Connection
from pricing_assets.warehouse.published import open_published

_MOST_ROWS_SHOWN = 10_000  # past this, the first and last are shown; --csv writes all
_WIDTH_OF_A_PIPE = 100_000


def query_or_shell(home: Home, query: str | None, as_csv: bool, out: Path | None) -> None:
    if out:
        writer_for(out)  # refuses a bad name before the work
    with open_published(home) as connection:
        connection.execute("USE store")
        if versions.format_version(connection) < versions.FORMAT_VERSION:
            tell("An earlier release wrote this warehouse. `pricing run` adds the newer tables.")
        else:
            for partition, built in builds.read(connection).items():
                if overrides := builds.on_trial(built):
                    tell(builds.trial_notice(partition, overrides))
        if query is None and sys.stdin.isatty() and not out:
            _shell(connection, as_csv)
        else:
            _answer(connection, sys.stdin.read() if query is None else query, as_csv, out)


def _answer(connection: Connection, query: str, as_csv: bool, out: Path | None = None) -> None:
    try:
        result = connection.sql(query) if connection.extract_statements(query) else None
        if out:
            if result is None:
                raise UserError("--out needs a query that returns rows.")
            export(QueryResult(connection, result), out)
            tell(f"Wrote {out}.")
        elif result is not None and as_csv:
            _write_csv(QueryResult(connection, result))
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


def _write_csv(result: QueryResult) -> None:
    rows = result.rows()
    first = list(islice(rows, 1))  # a query that fails prints no header
    write_csv(chain([result.relation.columns], first, rows))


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
