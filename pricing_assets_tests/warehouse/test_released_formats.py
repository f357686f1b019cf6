"""Warehouses that released versions wrote must open, whole, for ever. Never rewrite these files.

`format-1.duckdb.xz` is the published file of `pricing run` on `write_city(folder, 400)` as city
`small` and `small_market(home)`, with default settings.
"""

import lzma
from pathlib import Path

import pytest

from pricing_assets.subjects import SUBJECTS
from pricing_assets_tests.product import contents, csv_rows, pricing, query, small_market


@pytest.fixture
def old_home(tmp_path):
    packed = Path(__file__).with_name("format-1.duckdb.xz").read_bytes()
    (tmp_path / "pricing.duckdb").write_bytes(lzma.decompress(packed))
    return tmp_path


def test_it_takes_new_runs_and_keeps_every_row(old_home):
    before = contents(old_home, "city"), contents(old_home, "market", "small")
    assert before[0]["raw_listings"][0] == 400
    small_market(old_home, "other")
    pricing(old_home, "run")
    assert before[0].items() <= contents(old_home, "city").items()
    assert before[1].items() <= contents(old_home, "market", "small").items()

    # A declaration that no longer matches the stored table needs a migration.
    for subject in SUBJECTS:
        for table in subject.tables:
            stored = [row[:2] for row in query(old_home, f"DESCRIBE {table.name}")]
            assert stored[1:] == [(column.name, column.type) for column in table.columns]


def test_its_models_still_quote(old_home):
    place = ["--lat", "30.27", "--lon", "-97.74", "--room-type", "Entire home/apt"]
    [quote] = csv_rows(pricing(old_home, "quote", "--city", "small", *place, "--csv"))
    assert float(quote["recommended_price"]) == pytest.approx(257.24, rel=1e-3)
    pair = ["--hotel", "1", "--advertiser", "new"]
    [forecast] = csv_rows(pricing(old_home, "quote", "--market", "small", *pair, "--csv"))
    assert float(forecast["c2b_pct"]) == pytest.approx(2.3354, rel=1e-3)
