import os
import re
import subprocess
import sys

import dagster as dg
import pandas as pd
import pytest

from pricing_assets.cli.cluster import worker_command
from pricing_assets.definitions import defs
from pricing_assets.defs.catalog import CORE_TABLES, MAIN_RESULTS
from pricing_assets.defs.instance import open_instance
from pricing_assets.home import Home
from pricing_assets.subjects import SUBJECTS
from pricing_assets_tests.defs.graph import SNAPSHOT, graph_text
from pricing_assets_tests.product import MARKET, pricing, query
from pricing_assets_tests.support import REPOSITORY

TABLES = [table for subject in SUBJECTS for table in subject.tables]


def test_the_asset_graph_is_the_committed_one():
    dg.Definitions.validate_loadable(defs)
    assert graph_text() == SNAPSHOT.read_text(), "run python -m pricing_assets_tests.defs.graph"


def test_lineage_is_per_table_and_results_are_named_in_users_words():
    graph = defs.resolve_asset_graph()
    assert dg.AssetKey("raw_hotels") not in graph.get(dg.AssetKey("metric_files")).parent_keys
    assert graph.get(dg.AssetKey("kriging_grid")).group_name == "listings/core/price_map"
    assert {*CORE_TABLES, *MAIN_RESULTS} <= {table.name for table in TABLES}
    assert all(node.code_version for node in graph.asset_nodes)


def test_the_manuals_own_asset_is_refreshed_with_ours(home):
    manual = (REPOSITORY / "docs" / "operating.md").read_text()
    (home / "assets.py").write_text(re.findall("```python\n(.*?)```", manual, re.DOTALL)[0])
    settings = home / "pricing.toml"
    settings.write_text(settings.read_text().replace("45.0", "90.0"))
    pricing(home, "run")
    segments = pd.read_pickle(home / ".pricing/dagster/storage/pair_segments" / MARKET)
    assert set(segments["segment"]) == {0, 1, 2}
    assert sorted(segments["max_cpc"]) == [
        cpc for (cpc,) in query(home, "SELECT max_cpc FROM conversion_forecast ORDER BY 1")
    ]


def test_a_home_with_url_signs_in_its_path_keeps_its_history_there(tmp_path, monkeypatch):
    monkeypatch.setattr("os.environ", {"HOME": str(tmp_path)})
    home = Home(tmp_path / "a%20b?c")
    with open_instance(home) as instance:
        instance.add_dynamic_partitions("city", ["a"])
    assert (home.private / "dagster/history/runs/index.db").exists()
    assert {path.name for path in tmp_path.iterdir()} == {".cache", "a%20b?c"}


def test_the_broker_may_be_named_by_an_environment_variable(tmp_path, monkeypatch):
    pytest.importorskip("dagster_celery")
    monkeypatch.setattr("os.environ", {"QUEUE": "redis://127.0.0.1/0"})
    (tmp_path / "dagster.yaml").write_text("run_launcher: {config: {broker: {env: QUEUE}}}")
    worker_command(Home(tmp_path), "worker")
    assert os.environ["CELERY_BROKER_URL"] == os.environ["CELERY_RESULT_BACKEND"]
    assert os.environ["CELERY_BROKER_URL"] == "redis://127.0.0.1/0"


def test_everything_is_described_and_a_setting_has_one_meaning():
    assert all(table.description and all(c.description for c in table.columns) for table in TABLES)
    for subject in SUBJECTS:
        meanings = {}
        for step in subject.steps:
            assert step.description
            for name, field in step.settings.model_fields.items():
                assert field.description == meanings.setdefault(name, field.description) is not None


def test_loading_the_definitions_imports_no_numerical_library():
    script = "import sys, pricing_assets.definitions; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"pandas", "numba", "xgboost", "scipy", "matplotlib"}.intersection(loaded)


def test_a_command_line_run_shows_in_dagster_with_its_metadata(home, monkeypatch):
    monkeypatch.setattr("os.environ", {})
    with open_instance(Home(home)) as instance:
        assert [run.is_success for run in instance.get_runs()] == [True, True]
        events = instance.get_latest_materialization_events([dg.AssetKey(t.name) for t in TABLES])
    shown = {key.path[0]: event.asset_materialization.metadata for key, event in events.items()}
    assert all("dagster/row_count" in entries for entries in shown.values())
    assert all("preview" in shown[table.name] for table in TABLES if not table.internal)
    assert shown["raw_listings"]["dagster/row_count"].value == 1500
    assert shown["kriging_grid"]["plots"].value.startswith("![plot](data:image/png;base64,")
