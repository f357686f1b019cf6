import errno
import sqlite3
from unittest.mock import Mock

import duckdb
import pytest
from sqlalchemy.exc import OperationalError

from pricing_assets import cli
from pricing_assets.errors import in_words


@pytest.mark.parametrize(
    "error",
    [
        OSError(errno.ENOSPC, "Kein Platz"),
        duckdb.IOException('IO Error: Could not write file "a": No space left on device'),
        OperationalError("INSERT", {}, sqlite3.OperationalError("database or disk is full")),
        OperationalError("SELECT", {}, sqlite3.OperationalError("disk I/O error")),
    ],
)
def test_a_full_disk_is_told_in_words_whoever_meets_it(error, monkeypatch, capsys):
    monkeypatch.setattr(cli, "prepare_process", Mock())
    monkeypatch.setattr("pricing_assets.cli.commands.app", Mock(side_effect=error))
    with pytest.raises(SystemExit):
        cli.main()
    assert capsys.readouterr().err.startswith("Error: The disk is full")


def test_another_error_keeps_its_name_and_first_line():
    assert in_words(ValueError("no\nmore")) == "ValueError: no"
