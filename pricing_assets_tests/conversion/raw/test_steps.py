import shutil
from datetime import date

import pytest

from pricing_assets.conversion.raw.set_aside import stray_days
from pricing_assets.conversion.raw.steps import STEPS
from pricing_assets.errors import UserError
from pricing_assets_tests.inputs.samples import (
    HOTELS,
    METRICS,
    as_text,
    save,
    with_column,
    without_column,
)
from pricing_assets_tests.support import build, shared_data

HEADER = METRICS[0]


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "market"


@pytest.fixture
def run(tmp_path, folder):
    return lambda **given: build(STEPS, tmp_path / "home", folder=folder, **given)


def metrics(days, clickouts, hotels=("12",)):
    rows = ([f"2023-08-{day:02}", h, "3", clickouts, 0] for day in days for h in hotels)
    return [HEADER, *rows]


def each(days, clickouts):
    return dict.fromkeys(days, clickouts)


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
        [10, "unreadable ymd", "ymd is 'soon'"],
        [11, "no hotel_id", "hotel_id is empty"],
        [12, "unreadable n_clickouts", "n_clickouts is '-1'"],
    ]
    assert result["raw_hotels"]["n_reviews"][0] == 17799
    assert failed(result) == {
        "hotels_file_read_cleanly": 1,
        "hotels_rows_usable": 1,
        "rows_without_clicks": 1,
        "bookings_above_clicks": 1,
        "hotels_missing_from_hotels_file": 1,
        "duplicate_rows": 1,
        "unreadable_rows": 3,
    }


@pytest.mark.parametrize(
    "days",
    [
        [5, *range(10, 17)],  # rolled on, with one late row
        [1],  # a corrected first day
        [1, 2, 3],  # half copied
    ],
)
def test_an_overwritten_file_removes_nothing(run, folder, days):
    save(folder / "metrics.csv", metrics(range(1, 16), 1))
    run()
    save(folder / "metrics.csv", metrics(days, 9))
    result = run()
    assert clickouts(result) == each(range(1, 16), 1) | each(days, 9)
    n_replaced = sum(day < 16 for day in days)
    assert result.reports["raw_metrics"].figures["figures_replaced"] == n_replaced
    assert f"Replaced {n_replaced} earlier figure" in result.reports["raw_metrics"].notes[0]
    replaced = result["rejected_metrics"][["reason", "detail", "n_clickouts"]].to_numpy().tolist()
    assert replaced == [["superseded", "by metrics.csv", 1]] * n_replaced
    assert len(result["metric_figures"]) == 15 + len(days)


def test_a_row_keeps_only_the_signals_that_it_has(run, folder):
    rows = with_column(metrics([1, 2, 3], 10), "position", [1.5, "", ""])
    save(folder / "metrics.csv", with_column(rows, "gap", [-4, 2, ""]))

    with run().reader() as tables:
        signals = [each for (each,) in tables.rows("SELECT signals FROM raw_metrics ORDER BY date")]

    assert signals == [{"gap": -4, "position": 1.5}, {"gap": 2}, None]


def test_a_correction_keeps_the_columns_that_it_lacks(run, folder):
    priced = with_column(metrics([1, 2], 10), "cost", [5, 6])
    save(folder / "metrics.csv", with_column(priced, "position", [1.5, 2.5]))
    run()
    save(folder / "metrics-fix.csv", metrics([2], 20))
    figure = run()["raw_metrics"].loc[1, ["n_clickouts", "cost", "signals"]].tolist()
    assert figure == [20, 6, {"position": 2.5}]
    # A new cost beside the old clickouts is news about the cost alone.
    save(folder / "metrics.csv", with_column(priced, "cost", [5, 7]))
    assert run()["raw_metrics"].loc[1, ["n_clickouts", "cost"]].tolist() == [20, 7]


def test_parts_that_arrive_apart_are_a_warning(run, folder):
    save(folder / "metrics-desktop.csv", metrics([1, 2], 10))
    run()
    save(folder / "metrics-mobile.csv", metrics([1, 2], 7))
    assert "overlapping_files" in run().checks["files_replaced_whole"].detail
    assert failed(run(overlapping_files="last")) == {}


def test_a_few_corrected_rows_of_one_day_are_not_ambiguous(run, folder):
    save(folder / "metrics.csv", metrics([1], 10, range(30)))
    save(folder / "metrics-fix.csv", metrics([1], 20, [0, 1]))
    assert run()["raw_metrics"]["n_clickouts"].sum() == 320


def test_whole_days_are_replaced_only_while_the_setting_says_so(run, folder):
    save(folder / "metrics.csv", metrics([1, 2], 10, "ab"))
    run()
    save(folder / "metrics.csv", metrics([2], 10, "a"))
    result = run(replace_days=True)
    assert result["raw_metrics"]["hotel_id"].tolist() == ["a", "b", "a"]
    assert result["rejected_metrics"][["hotel_id", "reason"]].to_numpy().tolist() == [
        ["b", "superseded"]
    ]
    assert len(run()["raw_metrics"]) == 4


def test_a_day_that_is_sent_again_is_stored_once_and_left_unwritten(run, folder):
    save(folder / "metrics.csv", metrics([2, 1], 10, "ab"))
    before = run()["metric_day_states"]
    save(folder / "metrics.csv", metrics([3, 2, 1], 10, "ab"))
    result = run()
    assert (len(result["raw_metrics"]), len(result["metric_entries"])) == (6, 0)
    assert result["metric_day_states"][:2].equals(before)
    assert result["metric_deliveries"]["days"].map(len).tolist() == [2, 3]
    # The version that is left has the same rows, further down.
    assert run(forgotten=["metrics.csv@1"])["raw_metrics"]["source_row"].tolist() == [
        6,
        7,
        4,
        5,
        2,
        3,
    ]


def test_a_forgotten_file_stays_out_until_it_changes_or_has_left_the_folder(run, folder):
    save(folder / "metrics.csv", metrics([1, 2], 10))
    run()
    wrong = save(folder / "metrics-fix.csv", metrics([2, 3], 20))
    run()
    assert clickouts(run(forgotten=["metrics-fix.csv"])) == each([1, 2], 10)
    wrong = wrong.rename(folder / "metrics-wrong.csv")
    result = run(forced=True)
    assert clickouts(result) == each([1, 2], 10)
    assert "Forgotten" in result.reports["raw_metrics"].notes[0]
    wrong.unlink()
    assert len(run()["metric_ledger"]) == 1
    save(wrong, metrics([2, 3], 20))
    assert clickouts(run()) == {1: 10, 2: 20, 3: 20}


def test_forgetting_never_guesses_at_an_earlier_version(run, folder):
    for figure in (10, 20):
        save(folder / "metrics.csv", metrics([1], figure))
        run()
    assert clickouts(run(forgotten=["metrics.csv"])) == {1: 10}
    with pytest.raises(UserError, match=r"already forgotten.*--version 1"):
        run(forgotten=["metrics.csv"])
    assert run(forgotten=["metrics.csv@all"])["metric_entries"].empty


def test_a_mistyped_year_is_set_aside_until_it_is_trusted(run, folder):
    rows = metrics([1], 1, range(20))
    save(folder / "metrics.csv", [*rows, ["2032-08-01", 1, "3", 1, 0]])
    result = run()
    assert result["metric_days"]["date"].dt.year.tolist() == [2023]
    assert result["metric_figures"]["export_date"].max().year == 2023
    assert result["rejected_metrics"][["source_row", "reason"]].to_numpy().tolist() == [
        [22, "stray day"]
    ]
    assert failed(result) == {"days_set_aside": 1}
    assert 'trusted_files = ["metrics.csv"]' in result.checks["days_set_aside"].detail
    assert len(run(trusted_files=["metrics.csv"])["metric_days"]) == 2
    save(folder / "metrics.csv", rows)
    result = run()
    assert (len(result["metric_days"]), failed(result)) == (1, {})


@pytest.mark.parametrize(
    ("later", "n_stray"),
    [
        ({"2032-08-04": 100}, 1),  # a whole day, in the future
        ({"2024-08-04": 100}, 1),  # a whole day, a year late
        ({"2023-09-04": 2, "2023-10-04": 1}, 2),  # a few rows in other months
        ({"2023-08-04": 2}, 0),  # the first rows of today
        ({"2023-10-04": 100}, 0),  # after a pause
        ({"2024-08-04": 100, "2024-08-05": 100, "2024-08-06": 100}, 0),  # the next season
        ({"2013-08-04": 1}, 0),
    ],
)
def test_which_days_are_stray(later, n_stray):
    days = {f"2023-08-0{day}": 100 for day in (1, 2, 3)} | later
    n_rows = {date.fromisoformat(day): n for day, n in days.items()}
    assert len(stray_days(n_rows, date(2026, 1, 1), each(n_rows, 1))) == n_stray


def test_one_mistyped_row_is_stray_in_a_small_market_too():
    days = {date(2023, 8, 1): 3, date(2023, 9, 2): 1}
    assert stray_days(days, date(2026, 1, 1), each(days, 1)) == [date(2023, 9, 2)]


def test_a_mistyped_day_stays_aside_while_real_days_catch_up(run, folder):
    save(folder / "metrics.csv", metrics([1, 2], 10, "xy") + metrics([14], 99, "x")[1:])
    run()
    save(folder / "metrics.csv", metrics(range(1, 9), 10, "xy"))
    assert clickouts(run()) == each(range(1, 9), 10)
    save(folder / "metrics.csv", metrics(range(9, 15), 10, "xy"))
    assert run()["raw_metrics"]["n_clickouts"].tolist() == [10] * 28


@pytest.mark.parametrize(("last", "n_cut"), [("n_bookings", 2), ("ymd", 2)])
def test_a_last_cell_that_is_cut_unlike_any_other_is_refused(run, folder, last, n_cut):
    at = HEADER.index(last)
    text = as_text([*row[:at], *row[at + 1 :], row[at]] for row in metrics(range(1, 26), 50))
    save(folder / "metrics.csv", text[:-n_cut])
    with pytest.raises(UserError, match="incomplete: it breaks off in row 26, whose"):
        run()
    save(folder / "metrics.csv", text[:-1])
    assert clickouts(run()) == each(range(1, 26), 50)


def test_a_day_that_comes_whole_and_then_by_advertiser_is_a_warning(run, folder):
    save(folder / "metrics.csv", without_column(metrics([1, 2], 10), "advertiser_id"))
    assert failed(run()) == {}
    save(folder / "metrics.csv", metrics([2, 3], 10))
    assert failed(run()) == {"days_counted_twice": 1}
    result = run(replace_days=True)
    assert (result["raw_metrics"]["n_clickouts"].sum(), failed(result)) == (30, {})


def test_a_day_whose_file_is_gone_returns_whole_when_its_correction_is_taken_back(run, folder):
    rows = with_column(metrics([1, 2], 10, "ab"), "cost", [1.5, "", 3, 4])
    path = save(folder / "metrics.csv", with_column(rows, "position", [1, 2, "", 4]))
    before = run()["raw_metrics"]
    path.unlink()
    save(folder / "metrics-fix.csv", metrics([2], 99, "b"))
    assert len(run()["metric_entries"]) == 3
    result = run(forgotten=["metrics-fix.csv"])
    assert (result["raw_metrics"].equals(before), len(result["metric_entries"])) == (True, 0)


def test_a_part_that_lacks_a_day_never_replaces_the_other_in_silence(run, folder):
    save(folder / "metrics-desktop.csv", metrics(range(1, 8), 100))
    mobile = save(folder / "metrics-mobile.csv", metrics(range(1, 7), 3))
    with pytest.raises(UserError, match="overlapping_files"):
        run()
    save(mobile, metrics(range(1, 5), 3))
    assert failed(run()) == {"files_replaced_whole": 1}


def test_a_later_hotels_file_updates_hotels_and_removes_none(run, folder):
    save(folder / "metrics.csv", METRICS)
    save(folder / "hotels.csv", HOTELS)
    run()
    save(folder / "hotels.csv", [["hotel_id", "stars"], ["13", "5"]])
    hotels = run()["raw_hotels"]
    assert (hotels["stars"].tolist(), hotels["rating"][1]) == ([4, 5, 0], 8)
    assert run(forgotten=["hotels.csv"])["raw_hotels"]["stars"].tolist() == [4, 3.5, 0]


def test_an_old_hotels_file_in_another_format_changes_nothing(run, folder):
    save(folder / "metrics.csv", METRICS)
    for name, stars in [("hotels.csv", 3), ("hotels.csv", 5), ("hotels.txt", "3.0")]:
        save(folder / name, [["hotel_id", "stars"], ["13", stars]])
        hotels = run()["raw_hotels"]
    assert hotels["stars"].tolist() == [5]
    save(folder / "hotels.csv", [["hotel_id", "stars"], ["13", 3]])
    assert run()["raw_hotels"]["stars"].tolist() == [3]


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


def test_a_day_with_only_a_header_is_a_warning(run, folder):
    save(folder / "metrics-2.csv", [HEADER])
    with pytest.raises(UserError, match="no metrics file that has rows"):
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


def test_an_export_loads_under_its_own_name(run, folder):
    export = [["Day", "Thing", "Clicks", "Conversions"], ["2023-08-01", "a", 5, 1]]
    save(folder / "ads.csv", export)
    save(folder / "budget.csv", [["month", "amount"], ["May", 5]])
    save(folder / "old" / "metrics.csv", metrics([9], 9))
    columns = {"hotel_id": "Thing"}
    result = run(columns=columns)
    assert clickouts(result) == {1: 5}
    assert "budget.csv" in result.reports["raw_metrics"].notes[0]
    # A file named as metrics does not shut out the exports that came before it.
    save(folder / "metrics-late.csv", metrics([2], 7))
    save(folder / "ads (1).csv", [export[0], ["2023-08-03", "a", 6, 1]])
    assert clickouts(run(columns=columns)) == {1: 5, 2: 7, 3: 6}


def test_a_file_must_be_what_its_name_says(run, folder):
    save(folder / "metrics.csv", HOTELS)
    with pytest.raises(UserError, match=r"metrics\.csv.*has the columns of a hotels file"):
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


def test_the_bid_that_stood_is_kept(run, folder):
    save(folder / "metrics.csv", with_column(metrics([1, 2], 10), "bid", [0.5, ""]))
    assert run()["raw_metrics"]["bid"].fillna(-1).tolist() == [0.5, -1]
