import os
import shutil
from contextlib import ExitStack

import dagster as dg
import pytest
from sqlalchemy import inspect, text

from pricing_assets.cli.cluster import start_cluster
from pricing_assets.defs import erasing
from pricing_assets.defs.instance import open_instance
from pricing_assets.home import Home
from pricing_assets_tests.defs.shop import CITIES, Shop


def tables_with(instance, name):
    with instance.event_log_storage.index_connection() as connection:
        search = "SELECT FROM {} AS t WHERE strpos(t::text, :name) > 0"
        return {
            table
            for table in inspect(connection).get_table_names()
            if connection.execute(text(search.format(table)), {"name": name}).rowcount
        }


@pytest.mark.slow
def test_erasing_leaves_no_name_in_any_of_dagsters_tables(tmp_path, monkeypatch):
    pytest.importorskip("dagster_celery", reason="needs the cluster extra")
    if not shutil.which("redis-server"):
        pytest.skip("needs Redis and Postgres")
    monkeypatch.setattr("os.environ", dict(os.environ))
    with ExitStack() as stack:
        start_cluster(stack, Home(tmp_path), workers=1)
        shop = Shop(tmp_path, instance := stack.enter_context(open_instance(Home(tmp_path))))
        for city in "ab":
            shop.drop(city, 1)
        shop.drop("b", 1, "s3cret.txt")  # a check names it
        assert shop.run("a").success and shop.run("b").success
        late = dg.AssetMaterialization("summary", None, {"preview": "s3cret"}, "b")
        instance.report_runless_asset_event(late)
        copies = {"event_logs", "asset_keys", "asset_check_executions"}
        assert tables_with(instance, "s3cret") == copies

        erasing.erase(instance, shop.project, CITIES, "b")

        assert tables_with(instance, "s3cret") == set()
        shop.assert_truthful("a")
