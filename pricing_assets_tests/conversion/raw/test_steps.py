import random
import shutil

import pytest

from pricing_assets.conversion.raw.steps import STEPS
from pricing_assets.errors import UserError
from pricing_assets_tests.inputs.samples import HOTELS, METRICS, save, with_column
from pricing_assets_tests.support import build, shared_data

HEADER = METRICS[0]


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "market"


@pytest.fixture
def run(tmp_path, folder):
    return lambda **given: build(STEPS, tmp_path / "home", folder=folder, **given)


def metrics(days, clickouts):
    return [HEADER, *([f"2023-08-{day:02}", "12", "3", clickouts, 0] for day in days)]


def clickouts(result):
    table = result["raw_metrics"]
    return dict(zip(table["date"].dt.day, table["n_clickouts"], strict=True))


def failed(result):
    return {name: outcome.value for name, outcome in result.checks.items() if not outcome.passed}


def test_oddities_are_kept_or_rejected_and_counted(run, folder):
    odd = [
        ["2023-08-06", "12", "3", "0", "0"],
        ["2023-08-06", "99", "3", "2", "3"],
        METRICS[1],
        ["2023-08-02", "12", "3", "1", "0"],
        ["soon", "12", "3", "1", "0"],
        ["2023-08-07", "", "3", "1", "0"],
        ["2023-08-07", "12", "3", "-1", "0"],
    ]
    save(folder / "metrics.csv", METRICS + odd)
    save(folder / "hotels.csv", [*HOTELS, ["12", "4", "3", "7", "5"], ["15", "five", "", "", ""]])
    result = run()
    assert len(result["raw_metrics"]) == 7
    assert result["rejected_metrics"][["source_row", "reason", "detail"]].to_numpy().tolist() == [
        [9, "duplicate row", "row 2 is kept"],
        [10, "conflicting duplicate", "row 3 is kept"],
        [11, "unreadable ymd", "ymd is 'soon'"],
        [12, "no hotel_id", "hotel_id is empty"],
        [13, "unreadable n_clickouts", "n_clickouts is '-1'"],
    ]
    assert result["raw_hotels"]["n_reviews"][0] == 17799
    assert failed(result) == {
        "hotels_file_read_cleanly": 1,
        "hotels_rows_usable": 1,
        "rows_without_clicks": 1,
        "bookings_above_clicks": 1,
        "hotels_missing_from_hotels_file": 1,
        "duplicate_rows": 2,
        "unreadable_rows": 3,
    }


def test_conflicts_within_a_file_do_not_depend_on_row_order(run, folder):
    rows = [
        *METRICS[1:],
        ["2023-08-01", "12", "3", "40", "0"],
        ["2023-08-01", "12", "3", "40", "2"],
    ]
    for order in (rows, rows[::-1]):
        save(folder / "metrics.csv", [HEADER, *order])
        assert run()["raw_metrics"].loc[0, ["n_clickouts", "n_bookings"]].tolist() == [40, 2]


def test_the_last_name_wins_whichever_came_first(run, folder):
    save(folder / "metrics-b.csv", metrics([2, 3], 20))
    assert failed(run()) == {}
    save(folder / "metrics-a.csv", metrics([1, 2], 10))
    result = run()
    assert clickouts(result) == {1: 10, 2: 20, 3: 20}
    assert result.reports["raw_metrics"].figures["files_read"] == 1
    assert result["rejected_metrics"][["reason", "detail", "n_clickouts"]].to_numpy().tolist() == [
        ["superseded", "by metrics-b.csv", 10]
    ]


def test_a_withdrawn_correction_restores_rows_of_a_file_that_is_gone(run, folder):
    base = save(folder / "metrics-a.csv", metrics([1, 2, 3], 10))
    save(folder / "metrics-b.csv", metrics([2, 3], 20))
    run()
    base.unlink()
    save(folder / "metrics-b.csv", metrics([2], 30))
    assert clickouts(run()) == {1: 10, 2: 30, 3: 10}


def test_a_file_that_is_moved_aside_for_a_new_one_takes_its_rows_along(run, folder):
    current = save(folder / "metrics.csv", metrics([1, 2], 10))
    run()
    current.rename(folder / "metrics-old.csv")
    save(folder / "metrics.csv", metrics([3], 30))
    result = run()
    assert result["raw_metrics"]["source_file"].tolist() == [
        *["metrics-old.csv"] * 2,
        "metrics.csv",
    ]
    assert result["rejected_metrics"].empty
    assert result["metric_files"]["n_rows"].tolist() == [2, 1]


def test_another_date_order_leaves_no_row_on_the_old_days(run, folder):
    save(folder / "metrics.csv", with_column(METRICS[:2], "ymd", ["01/08/2023"]))
    run(date_order="month-first")
    result = run(date_order="day-first")
    assert clickouts(result) == {1: 37}
    assert len(result["metric_days"]) == 1


@pytest.mark.parametrize("seed", range(3))
def test_any_history_of_files_agrees_with_a_naive_ledger(run, folder, seed):
    rng = random.Random(seed)
    ledger = {}  # by file name: (day, hotel) -> clickouts
    first_days = {}
    for turn in range(10):
        name = f"metrics-{rng.choice('abc')}.csv"
        keys = {(rng.randint(1 + turn // 2, 8), rng.choice("xy")) for _ in range(6)}
        rows = {key: rng.randrange(1000) for key in sorted(keys)}
        lines = [[f"2023080{day}", hotel, 1, n, 0] for (day, hotel), n in rows.items()]
        save(folder / name, [HEADER, *lines, ["junk", "x", 1, 1, 0], ["20230801", "x", 1, "?!", 0]])
        own, first, last = ledger.get(name, {}), min(keys)[0], max(keys)[0]
        wins = [key for key in own if not any(key in ledger[n] for n in ledger if n > name)]
        sent = [day for day, _ in wins if first <= day <= last]
        if 2 * sum(day in sent for day, _ in rows) >= len(sent):  # else it is a top-up
            end = 99 if first == first_days.get(name) else last
            own = {key: n for key, n in own.items() if not first <= key[0] <= end}
        ledger[name], first_days[name] = own | rows, first
        result = run(forced=turn % 4 == 3)
        if rng.random() < 0.3:
            (folder / name).unlink()

        raw = result["raw_metrics"]
        found = {(row.date.day, row.hotel_id): row.n_clickouts for row in raw.itertuples()}
        assert found == {key: n for name in sorted(ledger) for key, n in ledger[name].items()}
        n_rows = sum(len(kept) + 2 for kept in ledger.values())
        assert len(found) + len(result["rejected_metrics"]) == n_rows
        assert result["metric_days"]["n_rows"].sum() == len(raw) == len(found)


@pytest.mark.parametrize(
    ("days", "expected"),
    [
        ([2, 7], [1, 9, 1, 1, 1, 1, 9]),  # today, and one late correction
        ([2], [1, 9, 1, 1, 1, 1]),
        ([5, 6, 7], [1, 1, 1, 1, 9, 9, 9]),  # a rolling export
        ([1, 2, 3], [9, 9, 9]),  # cut short
    ],
)
def test_overwriting_a_file_loses_no_history_by_accident(run, folder, days, expected):
    save(folder / "metrics.csv", metrics(range(1, 7), 1))
    run()
    save(folder / "metrics.csv", metrics(days, 9))
    assert clickouts(run()) == dict(enumerate(expected, start=1))


@pytest.mark.parametrize("days", [[2, 7], [2]])
@pytest.mark.parametrize("cause", ["forced", "setting", "renamed"])
def test_reading_a_top_up_again_keeps_the_history_around_it(run, folder, days, cause):
    save(folder / "metrics.csv", metrics(range(1, 7), 1))
    run()
    top_up = save(folder / "metrics.csv", [*metrics(days, 9), ["2023-08-02", "", "3", 1, 0]])
    before = clickouts(run())
    if cause == "renamed":
        top_up.rename(folder / "metrics_late.csv")

    result = run(forced=cause == "forced", decimal_mark="." if cause == "setting" else None)

    assert clickouts(result) == before
    assert failed(result) == {"unreadable_rows": 1}


def test_a_mistyped_year_does_not_become_the_last_day(run, folder):
    rows = [["2023-08-01", hotel, "3", 1, 0] for hotel in range(20)]
    save(folder / "metrics.csv", [HEADER, *rows, ["2032-08-01", 1, "3", 1, 0]])
    with pytest.raises(UserError, match=r"metrics\.csv, row 22: 2032-08-01 is 3,288 days after"):
        run()


def test_a_day_with_only_a_header_is_a_warning(run, folder):
    save(folder / "metrics-2.csv", [HEADER])
    with pytest.raises(UserError, match=r"no file named metrics\* that has rows"):
        run()
    save(folder / "metrics-1.csv", METRICS)
    assert failed(run()) == {"metrics_files_read_cleanly": 1}


def test_hotels_are_optional_and_outlive_their_file(run, folder):
    save(folder / "metrics.csv", METRICS)
    assert run()["raw_hotels"].empty
    hotels = save(folder / "Hotels.CSV", HOTELS)
    run()
    hotels.unlink()
    assert run()["raw_hotels"]["hotel_id"].tolist() == ["12", "13", "14"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"metrics.csv": with_column(METRICS, "hotel_id", ["1.2E+17"] * 5)}, "rounded its ids"),
        ({"metrics.csv": metrics(range(1, 9), 1) + metrics(range(1, 9), 2)[1:]}, "Combine"),
        ({"metrics.csv": with_column(METRICS, "ymd", "vwxyz")}, "Row 2: unreadable ymd"),
        ({"hotels.csv": HOTELS, "hotels.tsv": HOTELS[:2]}, "one hotels file"),
    ],
)
def test_refusals(run, folder, files, message):
    for name, rows in files.items():
        save(folder / name, rows)
    with pytest.raises(UserError, match=message):
        run()


def test_each_oddity_of_a_real_file_is_counted(run, folder):
    folder.mkdir()
    shutil.copy(shared_data("awkward/metrics-uncleaned.csv"), folder)
    shutil.copy(shared_data("conversion/display-ads/hotels.csv"), folder)
    assert failed(run()) == {
        "rows_without_clicks": 4895,
        "bookings_above_clicks": 329,
        "duplicate_rows": 5,
        "hotels_missing_from_hotels_file": 5,
    }
