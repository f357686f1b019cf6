import pandas as pd
import pytest

from pricing_assets.cli.rates import rates
from pricing_assets.errors import UserError
from pricing_assets.warehouse.reader import Reader
from pricing_assets_tests.listings.nights.cities import build_city, listings_of, open_nights


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    listings = listings_of(2, id=["=1+1", "7"], price=[100, None])
    own = {"=1+1": {"min_price": 90, "max_price": 90}}
    is_open = open_nights("...xxx.", ".", n_nights=9)
    return build_city(tmp_path_factory.mktemp("city"), listings, is_open, listings=own).home.root


def test_a_hosts_file_has_its_open_nights_and_its_id_stays_text(home, tmp_path):
    rates("test", tmp_path / "rates.csv", "0", home)
    assert (tmp_path / "rates.csv").read_text().splitlines() == [
        "listing_id,first_date,last_date,price,minimum_nights",
        "'=1+1,2024-01-01,2024-01-03,90.0,2",
        "'=1+1,2024-01-07,2024-01-09,90.0,2",
    ]


def test_rates_that_start_from_the_market_price_are_named(home, tmp_path, capsys):
    rates("test", tmp_path / "rates.csv", None, home)
    assert "no real price for 1 of them, such as 7" in capsys.readouterr().err
    assert pd.read_csv(tmp_path / "rates.csv")["listing_id"].nunique() == 2


def test_a_trial_is_refused_and_writes_nothing(home, tmp_path, monkeypatch):
    monkeypatch.setattr(Reader, "trial", lambda *_: {"pace_pct": 50})
    with pytest.raises(UserError, match="trial of pace_pct"):
        rates("test", tmp_path / "rates.csv", None, home)
    assert not list(tmp_path.iterdir())
