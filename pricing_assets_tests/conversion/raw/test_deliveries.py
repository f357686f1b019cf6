"""What arrives, and the right result. Each case is written out, as a model would repeat the rules.

A file is written as "a 1-3 10/2, b 2 20": campaign a has 10 clickouts and 2 bookings on each of
days 1 to 3, and b has 20 and none on day 2.
"""

import gzip
import random
from datetime import date, timedelta

import openpyxl
import pytest

from pricing_assets.conversion.raw.steps import load_metrics
from pricing_assets.errors import UserError
from pricing_assets.subjects import CONVERSION
from pricing_assets_tests.inputs.samples import as_text, save
from pricing_assets_tests.support import build

# The right figures, then each run's files.
CASES = {
    "late bookings": ("a 1 10/1, a 2-3 10/2", ["a 1-2 10/1"], ["a 2-3 10/2"]),
    "an old export again": ("a 1-3 10/2", ["a 1-2 10/1"], ["a 1-3 10/2"], ["a 2 10/1, a 1 10/1"]),
    "an old export of the same days again": ("a 1-2 12", ["a 1-2 10"], ["a 1-2 12"], ["a 1-2 10"]),
    "an old export that was never loaded": (
        "a 1 10/1, a 2-5 10/2",
        ["a 2-5 10/2"],
        ["a 1-3 10/1"],
    ),
    "the same after a daily file": ("a 1-4 10/2", ["a 1-3 10/2"], ["a 4 10/2"], ["a 1-2 10/1"]),
    "exports together": ("a 1-7 9/3", ["a 1-5 12/1", "a 1-7 9/3", "a 1-6 11/2"]),
    "a much shorter old export beside the newer": ("a 1-9 10/2", ["a 1-3 10/1", "a 1-9 10/2"]),
    "two exports of the same days together": ("a 1-3 10/2", ["a 1-3 10/2", "a 1-3 10/1"]),
    "a fix beside its export": ("a 1 10/2, a 2 5, a 3 10/2", ["a 2 5", "a 1-3 10/2"]),
    "a fix beside two exports": ("a 1-2 10, a 3 5, a 4-5 10", ["a 1-4 10", "a 3 5", "a 2-5 10"]),
    "a fix outlasts repeats": (
        "a 1 20, a 2-5 10",
        ["a 1-3 10"],
        ["a 1 20"],
        ["a 1-4 10"],
        ["a 1-5 10"],
    ),
    "a fix outlasts a second export of the day": (
        "a 1 20, a 2 10, a 3 11",
        ["a 1-3 10"],
        ["a 1 20"],
        ["a 1-2 10, a 3 11"],
    ),
    "a fix of what the second export of the day said": (
        "a 1 20, a 2-4 10",
        ["a 1-3 10"],
        ["a 1 12, a 2-3 10"],
        ["a 1 20"],
        ["a 1 12, a 2-4 10"],
    ),
    "a corrected copy of a whole export": (
        "a 1 20, a 2-4 10",
        ["a 1-3 10"],
        ["a 1 20, a 2-3 10"],
        ["a 1-4 10"],
    ),
    "a fix gives way": ("a 1 12, a 2-4 10", ["a 1-3 10"], ["a 1 20"], ["a 1 12, a 2-4 10"]),
    "a new fix": (
        "a 1-2 20, a 3-4 10",
        ["a 1-3 10"],
        ["a 1 20"],
        ["a 1 12, a 2-4 10"],
        ["a 1-2 20"],
    ),
    "the same fix a second time": (
        "a 1 20, a 2-4 10",
        ["a 1-3 10"],
        ["a 1 20"],
        ["a 1 12, a 2-4 10"],
        ["a 1 20"],
    ),
    "the same fix a second time, among daily files": (
        "a 1 20, a 2-6 10",
        ["a 1-3 10"],
        ["a 4 10"],
        ["a 1 20"],
        ["a 1 12, a 2-5 10", "a 6 10"],
        ["a 1 20"],
    ),
    "a fix among daily files outlasts a second export of the day": (
        "a 1 20, a 2-3 10, a 4 11",
        ["a 1-3 10"],
        ["a 4 10"],
        ["a 1 20"],
        ["a 1-3 10, a 4 11"],
    ),
    "a short old export again is no second fix": (
        "a 1-9 10/3",
        ["a 1-8 10/1"],
        ["a 7-8 10/2"],
        ["a 1-9 10/3"],
        ["a 7-8 10/2"],
    ),
    "old daily files beside a full export": (
        "a 1-6 10/3, b 1-6 5/1",
        ["a 1-6 10/3, b 1-6 5/1", "a 3 10/1, b 3 5", "a 4 10/2, b 4 5/1"],
    ),
    "an old rolling export beside a full one": ("a 1-9 10/3", ["a 1-9 10/3", "a 3-5 10/1"]),
    "a fix outlasts a small account's next export": (
        "a 1-4 10, b 1-4 10, z 1 20, z 2-4 5",
        ["a 1-3 10, b 1-3 10", "z 1-3 5"],
        ["z 1 20"],
        ["a 1-4 10, b 1-4 10", "z 1-4 5"],
    ),
    "renamed in each of two accounts": (
        "a 1-4 10, c 1-4 11, y 1 5, y 2-4 6",
        ["a 1-3 10, b 1-3 11", "z 1 5, z 2-3 6"],
        ["a 1-4 10, c 1-4 11", "y 1 5, y 2-4 6"],
    ),
    "a restored folder": (
        "a 1 12, a 2-4 10",
        ["a 1-3 10"],
        ["a 1 20"],
        ["a 1 12, a 2-4 10"],
        ["a 1 20", "a 1-3 10"],
    ),
    "a fix is taken back by another": ("a 1-3 10", ["a 1-3 10"], ["a 1 20"], ["a 1 10"]),
    "a fix of cancelled bookings": ("a 1 10/1, a 2-3 10/2", ["a 1-3 10/2"], ["a 1 10/1"]),
    "a daily file is corrected": ("a 1 10/1, a 2 10/2", ["a 1 10/2"], ["a 2 10/2"], ["a 1 10/1"]),
    "an export goes back to an earlier figure": (
        "a 1-4 10",
        ["a 1-2 10"],
        ["a 1 12, a 2-3 10"],
        ["a 1-4 10"],
    ),
    "a refund": ("a 1 10/2, a 2 0/-1", ["a 1 10/2, a 2 0/-1"]),
    "a renamed campaign": (
        "c 1-2 10/1, c 3 10, b 1-3 7",
        ["a 1-2 10, b 1-2 7"],
        ["c 1-2 10/1, c 3 10, b 1-3 7"],
    ),
    "renamed in a rolling export": (
        "c 1 5, c 2 6, c 3-4 7",
        ["a 1 5, a 2 6, a 3 7"],
        ["c 2 6, c 3-4 7"],
    ),
    "renamed between exports that arrive together": (
        "c 1 5, c 2-3 6",
        ["a 1 5, a 2 6", "c 1 5, c 2-3 6"],
    ),
    "renamed twice, and back": (
        "a 1-5 10, b 1-5 7",
        ["a 1-2 10, b 1-2 7"],
        ["c 2-3 10, b 2-3 7"],
        ["d 3-4 10, b 3-4 7"],
        ["a 4-5 10, b 4-5 7"],
    ),
    "renamed, fixed under the old name, which is then used again": (
        "c 1 20, c 2-4 10, b 1-4 7, a 4 3",
        ["a 1-2 10, b 1-2 7"],
        ["c 1-3 10, b 1-3 7"],
        ["a 1 20"],
        ["c 1-4 10, b 1-4 7, a 4 3"],
    ),
    "another campaign is no renaming": (
        "a 1-2 10, c 1-3 11, b 1-3 7",
        ["a 1-2 10, b 1-2 7"],
        ["c 1-3 11, b 1-3 7"],
    ),
    "nor is another account with the same figure": ("a 1 10, c 1 10", ["a 1 10"], ["c 1 10"]),
    "nor is a row that a fix adds": ("a 1-3 10, c 1 10", ["a 1-3 10"], ["c 1 10"]),
}


def figures(text):
    found = {}
    for campaign, days, figure in map(str.split, text.split(", ")):
        first, _, last = days.partition("-")
        clickouts, _, bookings = figure.partition("/")
        for day in range(int(first), int(last or first) + 1):
            found[campaign, day] = int(clickouts), int(bookings or 0)
    return found


def rows(text, prefix=""):
    return [
        ["date", "hotel_id", "n_clickouts", "n_bookings"],
        *(
            [date(2023, 8, 1) + timedelta(day - 1), prefix + campaign, *figure]
            for (campaign, day), figure in figures(text).items()
        ),
    ]


def loaded(result):
    with result.reader() as tables:
        found = tables.rows("SELECT hotel_id, day(date), n_clickouts, n_bookings FROM raw_metrics")
    return {(campaign, day): tuple(figure) for campaign, day, *figure in found}


def note(result):
    return result.reports["raw_metrics"].notes[0]


def failed(result):
    return {name: outcome.detail for name, outcome in result.checks.items() if not outcome.passed}


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "market"


@pytest.fixture
def run(tmp_path, folder):
    def load(files=(), **settings):
        for name, text in dict(files).items():
            save(folder / name, rows(text))
        return build([load_metrics], tmp_path / "home", folder=folder, **settings)

    return load


@pytest.fixture(scope="module", params=["named at random", "overwritten"])
def results(request, tmp_path_factory):
    """Every case is a source of one market, which takes a few runs in place of a hundred."""
    root, rng = tmp_path_factory.mktemp("cases"), random.Random(0)
    for turn in range(max(map(len, CASES.values())) - 1):
        for case, (_, *runs) in CASES.items():
            for at, text in enumerate(runs[turn] if turn < len(runs) else ()):
                name = at if request.param == "overwritten" else rng.random()
                save(root / "market" / "sources" / case / f"{name}.csv", rows(text, f"{case}:"))
        result = build([load_metrics], root, folder=root / "market", overlapping_files="last")
    return loaded(result)


@pytest.mark.parametrize("case", CASES)
def test_the_right_figures_stand(results, case):
    wanted = {(f"{case}:{c}", day): figure for (c, day), figure in figures(CASES[case][0]).items()}
    assert {key: f for key, f in results.items() if key[0].startswith(f"{case}:")} == wanted


def test_an_old_export_in_another_format_changes_nothing_and_the_run_says_so(run, folder):
    run({"metrics 31-08.csv": "a 1-2 10/1", "metrics 01-09.csv": "a 1-3 12/2"})
    (folder / "old.csv.gz").write_bytes(gzip.compress(as_text(rows("a 1-2 10/1")).encode()))
    result = run()
    assert (loaded(result), failed(result)) == (figures("a 1-3 12/2"), {})
    assert "Changed nothing, as an earlier file had the same rows: old.csv.gz" in note(result)
    assert result["metric_deliveries"]["days"].map(len).tolist() == [2, 3, 0]
    # Once the file that it repeats is taken back, it is the only one to say so.
    result = run(forgotten=["metrics 31-08.csv", "metrics 01-09.csv"])
    assert loaded(result) == figures("a 1-2 10/1")


def test_an_old_export_is_known_after_excel_has_turned_its_percentages_into_shares(run, folder):
    header = "Day,Campaign,Clicks,CTR,Conversions"
    for n_bookings in (1, 2):
        save(folder / "ads.csv", f"{header}\n2023-08-01,a,10,1.41%,{n_bookings}\n")
        run()
    book = openpyxl.Workbook()
    book.active.append(header.split(","))
    book.active.append([date(2023, 8, 1), "a", 10, 0.0141, 1])
    book.save(folder / "ads.xlsx")
    assert loaded(run()) == figures("a 1 10/2")
    # In the same format, other signals are a correction.
    save(folder / "ads.csv", f"{header}\n2023-08-01,a,10,3%,2\n")
    assert run()["metric_ledger"].sort_values("arrival")["role"].tolist()[2:] == [
        "repeat",
        "re-export",
    ]


def test_what_looks_like_an_older_export_is_used_once_it_is_trusted(run):
    run({"metrics.csv": "a 1-3 10/2"})
    result = run({"late-bookings.csv": "a 1-2 10/1"})
    assert 'trusted_files = ["late-bookings.csv"]' in failed(result)["days_set_aside"]
    result = run(trusted_files=["late-bookings.csv"])
    assert (loaded(result), failed(result)) == (figures("a 1-2 10/1, a 3 10/2"), {})


def test_a_half_copied_file_is_put_right_by_the_whole_one(run, folder):
    run({"metrics.csv": "a 1-3 50/12"})
    save(folder / "metrics.csv", as_text(rows("a 1 50/12")).rstrip()[:-1])
    assert loaded(run())["a", 1] == (50, 1)
    assert loaded(run({"metrics.csv": "a 1-4 50/12"})) == figures("a 1-4 50/12")


def test_parts_are_refused_until_folders_say_that_they_are_sources(run, folder):
    with pytest.raises(UserError, match=r"arrived together.*sources/<name>/.*\[markets.test\]"):
        run({"account-111.csv": "a 1-2 10/1", "account-222.csv": "a 1-2 7"})
    with pytest.raises(ValueError, match="sources/<name>/"):
        run(overlapping_files="sum")
    for name in ("111", "222"):
        (folder / "sources" / name).mkdir(parents=True)
        (folder / f"account-{name}.csv").rename(folder / "sources" / name / "export.csv")
    result = run()
    assert (loaded(result), len(result["rejected_metrics"])) == (figures("a 1-2 17/1"), 0)
    result = run({"sources/111/next.csv": "a 2-3 11/1", "sources/111/archive/old.csv": "a 9 1"})
    assert loaded(result) == figures("a 1 17/1, a 2 18/1, a 3 11/1")
    assert result["rejected_metrics"]["n_clickouts"].tolist() == [17]


def test_sources_add_their_amounts_and_take_the_bid_of_the_largest(run, folder):
    header = "date,hotel_id,n_clickouts,n_bookings,cost,revenue,bid\n"
    columns = ["n_clickouts", "n_bookings", "cost", "revenue", "bid"]
    save(folder / "sources/a/1.csv", f"{header}2023-08-01,x,10,1,2.5,40,0.3\n")
    save(folder / "sources/b/1.csv", f"{header}2023-08-01,x,5,2,-1,7,0.9\n")
    assert run()["raw_metrics"].loc[0, columns].tolist() == [15, 3, 1.5, 47, 0.3]
    save(folder / "sources/b/2.csv", f"{header}2023-08-01,x,20,2,3,8,0.9\n")
    assert run()["raw_metrics"].loc[0, columns].tolist() == [30, 3, 5.5, 48, 0.9]


def test_history_follows_its_files_into_a_source(run, folder):
    run({"gone.csv": "a 1 5, a 2 6"})
    (folder / "gone.csv").unlink()
    run({"export.csv": "a 2 6, a 3 7"})
    (folder / "sources" / "google").mkdir(parents=True)
    (folder / "export.csv").rename(folder / "sources" / "google" / "export.csv")
    result = run({"sources/meta/export.csv": "a 1-3 100"})
    assert "Replaced" not in note(result)
    assert loaded(result) == figures("a 1 105, a 2 106, a 3 107")


def test_a_source_that_goes_on_in_a_new_folder_is_not_counted_twice(run, folder):
    run({"export.csv": "a 1 5, a 2 6, a 3 7"})
    with pytest.raises(UserError, match="would be counted twice"):
        run({"sources/google/export.csv": "a 2 6/1, a 3 7, a 4 8"})
    (folder / "export.csv").unlink()
    assert loaded(run()) == figures("a 1 5, a 2 6/1, a 3 7, a 4 8")


def test_two_platforms_that_share_a_campaigns_name_are_refused(run, folder):
    save(folder / "g.csv", "Day,Campaign,Clicks,Impr.,Conversions\n2023-08-01,Brand,10,99,1\n")
    run()
    meta = "Day,Campaign name,Link clicks,Amount spent (EUR),Purchases\n"
    save(folder / "m.csv", f"{meta}2023-08-01,Brand,7,5,1\n2023-08-02,Brand,7,5,1\n")
    with pytest.raises(UserError, match=r"g\.csv and m\.csv come from Google.*Meta.*sources/"):
        run()
    save(folder / "m.csv", f"{meta}2023-08-01,Summer,7,5,0\n")
    assert loaded(run()) == figures("Brand 1 10/1, Summer 1 7")
    save(folder / "sources" / "uk" / "m.csv", f"{meta.replace('EUR', 'GBP')}2023-08-01,UK,1,1,1\n")
    with pytest.raises(UserError, match=r"is in GBP, but m\.csv is in EUR"):
        run()


def test_microsofts_usual_headers_are_told_from_googles(run, folder):
    save(folder / "g.csv", "Day,Campaign,Clicks,Cost,Conversions\n2023-08-01,Brand,10,9,1\n")
    save(folder / "m.csv", "Date,Campaign name,Clicks,Spend,Conversions\n2023-08-01,Brand,10,5,0\n")
    with pytest.raises(UserError, match=r"Microsoft.*sources/"):
        run()


def test_a_fix_outlasts_the_exports_of_a_smaller_platform_in_the_same_folder(run, folder):
    def exports(day):
        google = "".join(f"2023-08-0{d},{c},10,9,0\n" for d in range(1, day + 1) for c in "abc")
        save(folder / "g.csv", f"Day,Campaign,Clicks,Cost,Conversions\n{google}")
        meta = "".join(f"2023-08-0{d},z,5,0\n" for d in range(2, day + 1))
        save(folder / "m.csv", f"Day,Campaign name,Link clicks,Purchases\n{meta}")
        return loaded(run())

    exports(3)
    save(folder / "fix.csv", "date,Campaign,n_clickouts,n_bookings\n2023-08-02,z,20,0\n")
    run()
    assert exports(4) == figures("a 1-4 10, b 1-4 10, c 1-4 10, z 2 20, z 3-4 5")


def test_a_last_cell_may_lose_its_decimals_where_the_file_has_no_last_line_end(run, folder):
    text = as_text(rows("a 1-25 10/1")).rstrip()
    save(folder / "metrics.csv", f"{text}.5")
    assert loaded(run())["a", 25] == (10, 1.5)
    save(folder / "metrics.csv", text)
    result = run()
    assert (loaded(result), failed(result)) == (figures("a 1-25 10/1"), {})


def test_other_tables_in_the_folder_change_nothing(run, folder):
    run({"sources/a/1.csv": "a 1-2 10/1", "sources/b/1.csv": "a 1-2 7"})
    for place in (folder, folder / "sources", folder / "sources" / "a"):
        save(place / "bids.csv", "Campaign,Keyword,Max. CPC,Status\na,shoes,0.40,\n")
        save(place / "notes.csv", "date,note\n2023-08-01,Sale began\n")
        save(place / "readme.txt", "Ask about the clicks, and the bookings.\n")
        save(place / "empty.csv", "")
    for table in (table for table in CONVERSION.tables if not table.internal):
        save(folder / f"our {table.name}.csv", [["market", *table.names]])
    result = run()
    assert (loaded(result), failed(result)) == (figures("a 1-2 17/1"), {})
    assert len(result["metric_ledger"]) == 2
    assert "sources/a/bids.csv" in note(result)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("ads.csv", "Day,Campaign,Clicks,Cost\n2023-08-03,a,5,2\n", "no column n_bookings"),
        ("late.csv", "date,hotel_id,n_bookings\n2023-08-01,a,2\n", "no column n_clickouts"),
        ("ads.xlsx", "PK", "ads.xlsx: "),
        ("sources/new/ads.csv", "Dag,Kliks\n2023-08-03,5\n", "Headers found"),
    ],
)
def test_an_export_that_cannot_be_read_is_not_passed_over(run, folder, name, text, cause):
    run({"metrics.csv": "a 1-2 10/1"})
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(text)
    with pytest.raises(UserError, match=rf"(?s){cause}.*archive/"):
        run()


def test_a_file_of_refunds_is_subtracted_and_never_replaces_a_figure(run, folder):
    run({"metrics.csv": "a 1-3 10/2"})
    for only_bookings in ("a 1 0/1", "a 1 0/-1"):
        with pytest.raises(UserError, match="sources/refunds/"):
            run({"refunds.csv": only_bookings})
    (folder / "refunds.csv").unlink()
    assert loaded(run({"sources/refunds/1.csv": "a 1 0/-1"})) == figures("a 1 10/1, a 2-3 10/2")


def test_a_renamed_campaign_takes_its_idle_keywords_along_until_it_is_taken_back(run, folder):
    def export(campaign, *lines):
        header = "date,hotel_id,advertiser_id,n_clickouts,n_bookings\n"
        return header + "".join(f"2023-08-0{d},{campaign},{word},{n},0\n" for d, word, n in lines)

    def pairs(result):
        return sorted(
            {*map(tuple, result["raw_metrics"][["hotel_id", "advertiser_id"]].to_numpy())}
        )

    shared = [(2, "x", 3), (2, "y", 3), (3, "x", 4), (3, "y", 4)]
    save(folder / "1.csv", export("Old", (1, "idle", 9), *shared))
    save(folder / "2.csv", export("New", *shared, (4, "x", 1)))
    result = run()
    assert pairs(result) == [("New", "idle"), ("New", "x"), ("New", "y")]
    assert "Old is now called New" in note(result)
    result = run(forgotten=["2.csv"])
    assert pairs(result) == [("Old", "idle"), ("Old", "x"), ("Old", "y")]
    assert result["renamed_ids"].empty


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(s, marks=pytest.mark.slow) for s in range(1, 9))]
)
def test_taking_a_file_back_is_as_if_it_had_never_come(tmp_path, seed):
    """Source `with` of each pair gets a file that source `without` does not."""
    rng, folder, wrong = random.Random(seed), tmp_path / "market", []
    for turn in range(5):
        for pair in range(6):
            first = rng.randint(1, turn + 1)
            days = range(first, rng.randint(first, turn + 2) + 1)
            campaigns = rng.choice(["a", "ab", "ab", "cb"])
            text = ", ".join(
                f"{c} {d} {5 + d}/{rng.randint(0, 1)}" for c in campaigns for d in days
            )
            is_wrong = turn == 1 + pair % 3
            wrong += [f"sources/with {pair}/{turn}.csv"] * is_wrong
            for source in [f"with {pair}"] + [f"without {pair}"] * (not is_wrong):
                save(folder / "sources" / source / f"{turn}.csv", rows(text, f"{source}:"))
        build([load_metrics], tmp_path, folder=folder)
    found = loaded(build([load_metrics], tmp_path, folder=folder, forgotten=wrong))
    one, other = (
        {(name.removeprefix(kind), day): f for (name, day), f in found.items() if kind in name}
        for kind in ("with ", "without ")
    )
    assert one == other
    assert loaded(build([load_metrics], tmp_path, folder=folder, forced=True)) == found
