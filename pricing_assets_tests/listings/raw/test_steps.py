from datetime import date

import pandas as pd
import pytest

from pricing_assets.errors import UserError
from pricing_assets.inputs.options import Options
from pricing_assets.listings.raw.places import read_places
from pricing_assets.listings.raw.steps import STEPS
from pricing_assets_tests.inputs.samples import LISTINGS, save, with_column, without_column
from pricing_assets_tests.support import build

UNPRICED = with_column(LISTINGS, "price", [""] * 4)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "l'Hôpital; $day"


@pytest.fixture
def run(tmp_path, folder):
    return lambda **given: build(STEPS, tmp_path / "home", folder=folder, **given)


def scraped(day):
    return with_column(LISTINGS, "last_scraped", [day] * 4)


def snapshots(result):
    with result.reader() as reader:
        listed = "SELECT DISTINCT snapshot_date::VARCHAR, source_file FROM {} ORDER BY ALL"
        found = reader.rows(listed.format("raw_listings"))
        assert found == reader.rows(listed.format("listing_files"))
        assert found == reader.rows(listed.format("rejected_listings"))
    return dict(found)


def city(n_listings, latitude=41.4):
    rows = ([n, latitude + n / 1e5, 2.1, "Private room", 50 + n] for n in range(n_listings))
    return [["id", "latitude", "longitude", "room_type", "price"], *rows]


def modelled_date(result):
    return str(result["modelled_listings"]["snapshot_date"][0].date())


def files_read(result):
    return result.reports["raw_listings"].figures["files_read"]


def test_every_row_is_raw_and_the_unusable_ones_say_why(run, folder):
    more = [
        ["55", "", "", "41.1", "2.1", "Private room", "0", ""],
        ["66", "", "", "141.1", "2.1", "Private room", "50", ""],
        ["77", "", "", "0", "0", "Private room", "50", ""],
        LISTINGS[3],
        ["88", "", "", "41.1", "2.1", "Private room", "ask", ""],
        ["short"],
    ]
    save(folder / "it's.csv", LISTINGS + more)
    save(folder / "notes.txt", "Downloaded in May")
    result = run()
    assert len(result["raw_listings"]) == 10
    assert result["rejected_listings"][["source_row", "reason", "detail"]].to_numpy().tolist() == [
        [4, "no price", "price is empty"],
        [6, "price not above zero", "price is '0'"],
        [7, "unreadable latitude", "latitude is '141.1'"],
        [8, "location is 0, 0", "latitude is '0'"],
        [9, "duplicate row", "row 4 is kept"],
        [10, "unreadable price", "price is 'ask'"],
        [11, "malformed row", "1 cells where the header has 8"],
    ]
    prices = result["modelled_listings"].set_index("listing_id")["price"]
    assert prices.dropna().tolist() == [1250, 95.5, 80]
    assert prices[prices.isna()].index.tolist() == ["33", "55", "88"]
    assert result.checks["listings_rows_readable"].value == 5
    assert "notes.txt" in result.reports["raw_listings"].notes[0]


def test_places_have_the_values_and_types_of_modelled_listings(run, folder):
    path = save(folder / "a.csv", with_column(LISTINGS, "instant_bookable", ["t", "f", "", ""]))
    places = read_places(path, Options()).sort_values("listing_id", ignore_index=True)
    modelled = run()["modelled_listings"].dropna(axis=1, how="all")
    modelled = modelled.drop(columns=["snapshot_date", "price"])
    pd.testing.assert_frame_equal(places[modelled.columns], modelled)


def test_a_file_is_read_again_only_for_a_reason(run, folder):
    save(folder / "a.csv", LISTINGS)
    assert [files_read(run()), files_read(run())] == [1, 0]
    save(folder / "2025-01-01.csv", LISTINGS[:-1])
    assert files_read(run()) == 1
    assert files_read(run(forced=True)) == 2
    assert files_read(run(date_order="day-first")) == 2


def test_a_removed_file_keeps_its_snapshot_and_a_renamed_one_moves_it(run, folder):
    first, second = (
        save(folder / "2024-01-01.csv", scraped("")),
        save(folder / "b.csv", scraped("2024-06-01")),
    )
    run()
    first.unlink()
    second = second.rename(folder / "c.csv")
    assert snapshots(run()) == {"2024-01-01": "2024-01-01.csv", "2024-06-01": "c.csv"}
    second.rename(folder / "2024-05-05.csv")
    assert snapshots(run()) == {"2024-01-01": "2024-01-01.csv", "2024-05-05": "2024-05-05.csv"}


def test_an_overwritten_file_keeps_every_snapshot(run, folder):
    days = ["2024-03-01", "2024-06-01", "2024-09-01", "2023-12-01"]
    for day in days:
        save(folder / "listings.csv", scraped(day))
        result = run()
    assert list(snapshots(result)) == sorted(days)
    assert modelled_date(result) == "2024-09-01"
    assert list(snapshots(run(forgotten=["listings.csv"]))) == days[:3]


def test_of_one_date_a_correction_wins_a_copy_does_not_and_parts_are_refused(run, folder):
    save(folder / "b.csv", LISTINGS)
    run()
    save(folder / "a fix.csv", with_column(LISTINGS, "price", ["1", "2", "", "4"]))
    run()
    save(folder / "c copy.csv", LISTINGS)
    assert snapshots(run()) == {"2024-03-25": "a fix.csv"}
    save(folder / "north.csv", with_column(LISTINGS, "id", "5678"))
    with pytest.raises(UserError, match=r"b.csv and north.csv have different.*2024-03-25"):
        run()


@pytest.mark.parametrize(
    ("name", "rows", "objection"),
    [
        ("2058-01-01.csv", city(40), "in the future"),
        ("2024-06-01.csv", city(40, latitude=48.9), "lie 834 km from"),
        ("2024-01-01 again.csv", city(40, latitude=48.9), "lie 834 km from"),
        ("undated.csv", city(5), "It has 5 listings"),
        ("extract.csv", city(15), "It has 15 listings"),
    ],
)
@pytest.mark.parametrize("is_together", [False, True])
def test_an_implausible_snapshot_waits_to_be_trusted(
    run, folder, name, rows, objection, is_together
):
    save(folder / "2024-01-01.csv", city(40))
    if not is_together:
        run()
    save(folder / name, rows)
    result = run()
    assert result.reports["modelled_listings"].notes == [
        "The models use 2024-01-01.csv, dated 2024-01-01."
    ]
    warning = result.checks["files_set_aside"].detail
    assert objection in warning
    assert f'trusted_files = ["{name}"] under [cities.test]' in warning
    result = run(trusted_files=[name])
    assert name in result.reports["modelled_listings"].notes[0]
    assert (result.checks["files_set_aside"].passed, files_read(result)) == (True, 0)


def test_an_unpriced_file_from_elsewhere_does_not_say_where_the_city_is(run, folder):
    save(folder / "2020-01-01.csv", with_column(city(9, latitude=48.9), "price", [""] * 9))
    save(folder / "2024-01-01.csv", city(8))
    run()
    save(folder / "2024-06-01.csv", city(9))
    assert run()["listing_files"]["is_trusted"].tolist() == [False, True, True]


def test_a_half_copied_file_is_no_snapshot(run, folder):
    whole = with_column(city(6), "last_scraped", ["2024-01-01"] * 5 + ["2024-01-02"])
    for rows in (whole[:5], whole):
        save(folder / "listings.csv", rows)
        result = run()
    assert result["listing_files"]["n_rows"].tolist() == [6]
    assert result.checks["files_set_aside"].passed
    save(folder / "listings.csv", whole[:4])
    result = run()
    assert result["listing_files"]["n_rows"].tolist() == [6]
    assert "only the first 3 of the 6 rows" in result.checks["files_set_aside"].detail


def test_a_trial_with_a_few_rows_gives_way_to_the_whole_city(run, folder):
    save(folder / "2023-01-01.csv", city(3))
    run()
    save(folder / "2024-01-01.csv", city(40))
    assert run()["listing_files"]["is_trusted"].tolist() == [False, True]


def test_a_lone_snapshot_in_the_future_is_modelled_with_a_warning(run, folder):
    save(folder / "2058-01-01.csv", city(4))
    result = run()
    assert modelled_date(result) == "2058-01-01"
    assert not result.checks["files_set_aside"].passed


def test_an_undated_file_keeps_the_day_of_its_first_load(run, folder, monkeypatch):
    class Earlier(date):
        @classmethod
        def today(cls):
            return date(2020, 5, 6)

    save(folder / "a.csv", without_column(LISTINGS, "last_review"))
    with monkeypatch.context() as patch:
        patch.setattr("pricing_assets.ledger.deliveries.date", Earlier)
        run()
    assert snapshots(run(forced=True)) == {"2020-05-06": "a.csv"}


def test_an_unpriced_snapshot_fails_alone_and_is_a_warning_beside_another(run, folder):
    save(folder / "2026-01-01.csv", UNPRICED)
    with pytest.raises(UserError, match="no row has a price"):
        run()
    save(folder / "2025-01-01.csv", LISTINGS)
    result = run()
    assert len(snapshots(result)) == 2
    assert result["modelled_listings"]["price"].count() == 3
    assert (
        "2026-01-01.csv: No row has a price" in result.checks["listings_files_read_cleanly"].detail
    )


def test_a_folder_without_a_table_says_so(run, folder):
    save(folder / "listings.pdf", "x")
    with pytest.raises(UserError, match=r"no listings file.*listings\.pdf"):
        run()
