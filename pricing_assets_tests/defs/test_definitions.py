import subprocess
import sys

import dagster as dg
import pytest

from pricing_assets.definitions import defs
from pricing_assets.defs.instance import open_instance
from pricing_assets.defs.metadata import as_text
from pricing_assets.home import Home
from pricing_assets.subjects import SUBJECTS

TABLES = [table for subject in SUBJECTS for table in subject.tables]


def test_the_asset_graph_is_the_declared_one():
    """docs/tables.md lists the same edges, so a change to the graph shows in its diff."""
    dg.Definitions.validate_loadable(defs)
    graph = defs.resolve_asset_graph()
    assert {
        node.key.path[0]: {key.path[0] for key in node.parent_keys} for node in graph.asset_nodes
    } == {
        table.name: {read.name for read in step.reads}
        for subject in SUBJECTS
        for step in subject.steps
        for table in step.writes
    }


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
    assert all({"dagster/row_count", "preview"} <= set(entries) for entries in shown.values())
    assert shown["raw_listings"]["dagster/row_count"].value == 1500
    assert shown["kriging_grid"]["plots"].value.startswith("![plot](data:image/png;base64,")


@pytest.mark.parametrize(
    ("text", "markdown"),
    [
        ("Entire home/apt, 1.5 baths.", "Entire home/apt, 1.5 baths."),
        ("![x](http://a.example/x.png)", "` ![x](http://a.example/x.png) `"),
        ("www.example.com", "` www.example.com `"),
        ("<b>`a`</b>\n# b", "`` <b>`a`</b> # b ``"),
        ("_a_ *b*", "` _a_ *b* `"),
    ],
)
def test_users_text_stays_text_in_markdown(text, markdown):
    assert as_text(text) == markdown
