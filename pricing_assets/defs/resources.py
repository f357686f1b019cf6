"""The resources of our assets."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import dagster as dg

from pricing_assets.defs.instance import event_log_open
from pricing_assets.home import Home
from pricing_assets.pipeline import scratch
from pricing_assets.warehouse.published import open_published
from pricing_assets.warehouse.schema import identifier


@dg.resource(description="A folder that shows that the run is alive, and takes what it spills.")
def scratch_folder(context: dg.InitResourceContext) -> Iterator[Path]:
    home, run_id = Home.find(), context.run.run_id if context.run else ""
    assert context.instance
    with scratch.scratch_folder(home, run_id) as folder, event_log_open(context.instance, run_id):
        yield folder


class StoredTables(dg.IOManager):
    def handle_output(self, context: dg.OutputContext, obj: Any) -> None:
        """Our assets commit their tables themselves."""

    def load_input(self, context: dg.InputContext) -> Any:
        """The published rows of the asset's own partition, or of all if it has none."""
        table, names = identifier(context.asset_key.path[-1]), list(context.asset_partition_keys)
        with open_published(Home.find()) as connection:
            return connection.execute(
                f"FROM store.main.{table} WHERE #1 IN $names::VARCHAR[]", {"names": names}
            ).df()


@dg.io_manager(description="Gives other assets our published tables as pandas DataFrames.")
def stored_tables() -> StoredTables:
    return StoredTables()
