import datetime as dt

import duckdb
import numpy as np
import pandas as pd
import pytest

from pricing_assets.pipeline.settings import Settings
from pricing_assets.pipeline.step import Check, step
from pricing_assets.warehouse import draft
from pricing_assets.warehouse.schema import Column, Table
from pricing_assets_tests.support import build

SALES = Table(
    "sales",
    "Sales.",
    "day and item",
    ("day", "item"),
    (
        Column("day", "DATE", "The day."),
        Column("item", "INTEGER", "The item.", required=True),
        Column("amount", "DOUBLE", "What was paid.", low=0),
    ),
)
TOTALS = Table("totals", "Totals.", "partition", (), (Column("amount", "DOUBLE", "The sum."),))


def run_step(root, body, **declared):
    def function(run, settings: Settings):
        body(run.tables)

    return build([step(**({"writes": [SALES]} | declared))(function)], root)


def day(number):
    return dt.date(2024, 1, number) if number else None


def sales(*rows):
    return pd.DataFrame([(day(d), *rest) for d, *rest in rows], columns=SALES.names)


def test_columns_are_matched_by_name_and_nan_is_stored_as_null(tmp_path):
    def body(tables):
        tables.write(SALES, sales((1, 1.0, 9.99), (1, 2.0, np.nan))[["amount", "item", "day"]])
        assert tables.rows("FROM sales ORDER BY item") == [(day(1), 1, 9.99), (day(1), 2, None)]

    assert len(run_step(tmp_path, body)["sales"]) == 2


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (sales((1, 1.7, 1.0)), "item must hold whole numbers"),
        (sales((1, 1, 1.0)).drop(columns="amount"), r"columns \['amount'\]"),
        (sales((1, 1, 1.0)).assign(extra=1), r"columns \['extra'\]"),
        (sales((1, 1, 1.0), (1, 1, 2.0)), "1 repeated keys"),
        (sales((0, 1, 1.0), (0, 1, 2.0)), "1 repeated keys"),
        (sales((1, 1, -1.0), (1, 2, np.inf)), "2 bad amount"),
        (sales((1, np.nan, 1.0)), "1 bad item"),
    ],
)
def test_rows_that_break_the_declaration_are_refused(tmp_path, rows, message):
    with pytest.raises((ValueError, duckdb.Error, AssertionError), match=message):
        run_step(tmp_path, lambda tables: tables.write(SALES, rows))


def test_a_step_cannot_touch_tables_that_it_does_not_declare(tmp_path):
    with pytest.raises(duckdb.CatalogException):
        run_step(tmp_path, lambda tables: tables.read(TOTALS))
    with pytest.raises(ValueError, match="does not declare"):
        run_step(tmp_path, lambda tables: tables.clear(TOTALS))


@pytest.mark.parametrize("spelling", ["sales", "SALES"])
def test_nor_one_that_an_earlier_step_has_read(tmp_path, spelling):
    def body(tables):
        tables.write(SALES, sales((1, 1, 2.0)))
        assert tables.value("SELECT count(*) FROM sales") == 1
        tables.show([])
        tables.value(f"SELECT count(*) FROM {spelling}")

    with pytest.raises(duckdb.CatalogException):
        run_step(tmp_path, body)


def test_a_select_takes_parameters_and_frames_and_checks_see_the_result(tmp_path):
    def body(tables):
        tables.write(SALES, sales((1, 1, 2.0), (2, 1, 3.0)))
        select = "SELECT sum(amount * rate) + $fee AS amount FROM sales, rates -- both"
        tables.write(TOTALS, select, rates=pd.DataFrame({"rate": [10]}), fee=1, unused=0)

    check = Check("small", TOTALS, "The total", "SELECT amount, 'Too much.' FROM totals", 50)
    result = run_step(tmp_path, body, writes=[SALES, TOTALS], checks=[check])
    assert not result.checks["small"].passed
    assert str(result.checks["small"]) == "The total: 51 (limit 50). Too much."


def test_any_sequence_of_partial_writes_matches_a_dictionary(tmp_path):
    random = np.random.default_rng(0)
    expected = {}

    def body(tables):
        for _ in range(random.integers(0, 4)):
            listed = [day(d) for d in random.choice(5, random.integers(0, 3)).tolist()]
            new = {d: random.random() for d in random.choice(5, random.integers(0, 3)).tolist()}
            whole = random.random() < 0.15
            for gone in list(expected) if whole else listed:
                expected.pop(gone, None)
            expected.update({day(d): amount for d, amount in new.items()})
            rows = sales(*((d, 1, amount) for d, amount in new.items()))
            tables.write(SALES, rows, replacing=None if whole else ("day", listed))
        found = tables.rows("SELECT day, amount FROM sales")
        assert len(found) == len(expected) and dict(found) == expected

    for _ in range(12):
        assert sorted(run_step(tmp_path, body)["sales"].amount) == sorted(expected.values())


def test_later_changes_still_show_after_too_many_rows_to_hash(tmp_path, monkeypatch):
    monkeypatch.setattr(draft, "_MOST_ROWS_HASHED", 2)
    found = []

    def writing(rows, replacing=None):
        def body(tables):
            tables.write(SALES, rows, replacing)
            found.append(tables.checksum(SALES, found[-1] if found else None))

        run_step(tmp_path, body)

    writing(sales((1, 1, 1.0), (1, 2, 1.0), (2, 1, 5.0)))
    for amount in (5.0, 6.0, 5.0):
        writing(sales((2, 1, amount)), ("day", []))

    assert [count for count, _ in found] == [3] * 4
    assert found[0] == found[1] == found[3] != found[2]


def test_a_checksum_that_is_updated_equals_one_of_all_rows(tmp_path):
    found = []

    def first(tables):
        tables.write(SALES, sales((1, 1, 1.0), (2, 1, 2.0), (2, 2, 3.0), (3, 1, 4.0)))
        found.append(tables.checksum(SALES))

    def second(tables):
        tables.clear(SALES, ("day", [day(2), day(4)]))
        tables.append(SALES, sales((4, 1, 5.0)))
        found.extend([tables.checksum(SALES, found[0]), tables.checksum(SALES)])

    run_step(tmp_path, first)
    result = run_step(tmp_path, second)

    assert result["sales"]["amount"].tolist() == [1, 4, 5]
    assert found[0] != found[1] == found[2]
