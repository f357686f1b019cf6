from datetime import date, datetime

import pytest

from pricing_assets.cli.rates import rates
from pricing_assets.errors import UserError
from pricing_assets.warehouse.reader import Reader
from pricing_assets_tests.listings.nights.cities import build_city, listings_of, open_nights

HEADER = "listing_id,first_date,last_date,price,minimum_nights"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    listings = listings_of(4, id=["=1+1", "7", "8", "9"], price=[100, None, None, None])
    overrides = [
        {"from": date(2024, 1, 3), "to": date(2024, 1, 4), "price": 300},
        {"from": date(2024, 1, 4), "to": date(2024, 1, 6), "minimum_nights": 2},
    ]
    own = {
        "=1+1": {"min_price": 90, "max_price": 90},
        "7": {"overrides": overrides},
        "8": {"base_price": 70, "min_price": 70, "max_price": 70},
    }
    is_open = open_nights("...xxx.", ".", ".", "x", n_nights=9)
    return build_city(tmp_path_factory.mktemp("city"), listings, is_open, listings=own).home.root


def written(home, folder, host=None, first=None):
    rates("test", folder / "rates.csv", host, first, home)
    return (folder / "rates.csv").read_text().splitlines()


def test_a_hosts_file_has_its_open_nights_and_its_id_stays_text(home, tmp_path, capsys):
    assert written(home, tmp_path, "0") == [
        HEADER,
        "'=1+1,2024-01-01,2024-01-03,90.0,2",
        "'=1+1,2024-01-07,2024-01-09,90.0,2",
    ]
    assert "all of these nights are past" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("today", "runs"),
    [(3, ["2024-01-03,2024-01-03", "2024-01-07,2024-01-09"]), (9, ["2024-01-09,2024-01-09"])],
)
def test_nights_before_today_are_left_out(home, tmp_path, monkeypatch, capsys, today, runs):
    class Clock(date):
        @classmethod
        def today(cls):
            return date(2024, 1, today)

    monkeypatch.setattr("pricing_assets.cli.rates.date", Clock)
    assert written(home, tmp_path, "0") == [HEADER, *(f"'=1+1,{run},90.0,2" for run in runs)]
    assert "Warning" not in capsys.readouterr().err


def test_a_first_night_after_the_priced_year_is_refused(home, tmp_path):
    with pytest.raises(UserError, match="ends before 2024-01-10"):
        written(home, tmp_path, first=datetime(2024, 1, 10))
    assert not list(tmp_path.iterdir())


def test_a_listing_without_a_price_gets_only_what_its_host_has_set(home, tmp_path, capsys):
    assert written(home, tmp_path, first=datetime(2024, 1, 2))[1:3] == [
        "7,2024-01-03,2024-01-04,300.0,2",
        "8,2024-01-02,2024-01-09,70.0,2",
    ]
    told = capsys.readouterr().err
    assert "for want of a real price: 7. " in told and "as they stood on 2024-01-01" in told


def test_a_trial_is_refused_and_writes_nothing(home, tmp_path, monkeypatch):
    monkeypatch.setattr(Reader, "trial", lambda *_: {"pace_pct": 50})
    with pytest.raises(UserError, match="trial of pace_pct"):
        written(home, tmp_path)
    assert not list(tmp_path.iterdir())
