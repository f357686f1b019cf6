"""A toy subject with every kind of table and step, and helpers to drive it through Dagster.

raw_numbers -> bins, bin_sizes -> labels (a view), summary <- raw_extras
"""

from datetime import datetime
from pathlib import Path

import dagster as dg
from dagster._core.definitions.data_version import CachingStaleStatusResolver
from dagster._core.loader import LoadingContextForTest
from pydantic import Field

from pricing_assets.defs import history
from pricing_assets.defs.instance import sync_partitions
from pricing_assets.defs.location import load as load_location
from pricing_assets.errors import UserError
from pricing_assets.home import Home
from pricing_assets.pipeline.project import Project
from pricing_assets.pipeline.settings import Settings
from pricing_assets.pipeline.step import Check, step
from pricing_assets.pipeline.subject import Subject
from pricing_assets.warehouse.schema import Column, Table
from pricing_assets_tests.product import query

hooks = {}
"""Functions that a test has called at the start of a step, by the step's name."""


class Binning(Settings):
    width: int = Field(default=2, ge=1, description="The width of a bin.")
    as_of: int | None = Field(default=None, description="The last number to bin.")


class Summing(Settings):
    scale: int = Field(default=1, ge=1, description="What the total is multiplied by.")


def toy_subject(name, column, section, prefix=""):
    def table(short, *columns, **more):
        declared = tuple(Column(c, "BIGINT", "A number.") for c in columns)
        return Table(prefix + short, "Numbers.", "number", columns[:1], declared, **more)

    numbers, extras = table("raw_numbers", "n"), table("raw_extras", "n")
    bins, sizes = table("bins", "n", "bin"), table("bin_sizes", "bin", "size")
    labels = table(
        "labels",
        *("n", "size"),
        view=f"SELECT {column}, n, size FROM {bins.name} JOIN {sizes.name} USING ({column}, bin)",
        sources=(bins, sizes),
    )
    summary = table("summary", "total", title="Grand total")
    alerts = Table(
        prefix + "alerts",
        *("Breaks.", "break", ("alert_id",)),
        (
            Column("alert_id", "VARCHAR", "Its id."),
            Column("message", "VARCHAR", "Its text."),
            Column("is_open", "BOOLEAN", "Whether it lasts."),
        ),
    )

    def count(run):
        for file in run.files:
            if not file.path.read_text().isdigit():
                raise UserError(f"{file.name} is not a number. Type one.")
        hooks.get("count", lambda _: None)(run)
        return sum(int(f.path.read_text()) for f in run.files if f"{f.name}@1" not in run.forgotten)

    @step(writes=[numbers], files="count*")
    def load(run, settings: Settings):
        run.tables.write(numbers, f"SELECT range AS n FROM range({count(run)})")
        run.is_empty = not count(run)

    @step(writes=[extras], files="extra*")
    def load_extras(run, settings: Settings):
        run.tables.write(extras, f"SELECT range AS n FROM range({count(run)})")

    @step(reads=[numbers], writes=[bins, sizes, labels])
    def bin_numbers(run, settings: Binning):
        chosen = f"{numbers.name} WHERE n <= {settings.as_of or 'n'}"
        run.tables.write(bins, f"SELECT n, n // {settings.width} AS bin FROM {chosen}")
        run.tables.write(sizes, f"SELECT bin, count(*) AS size FROM {bins.name} GROUP BY bin")

    small = Check("small", summary, "The total", f"FROM {summary.name}", 10_000, blocking=True)

    @step(reads=[labels, extras], writes=[summary, alerts], checks=[small], about_today=True)
    def summarise(run, settings: Summing):
        hooks.get("summarise", lambda: None)()
        total = f"sum(size) * {settings.scale} + (SELECT count(*) FROM {extras.name})"
        run.tables.write(summary, f"SELECT {total} AS total FROM {labels.name}")
        run.tables.write(
            alerts,
            "SELECT 'a' || n AS alert_id, 'Extra <' || n || '>' AS message, n > 0 AS is_open "
            f"FROM {extras.name}",
        )

    steps = (load, load_extras, bin_numbers, summarise)
    return Subject(name, column, section, steps, "", "SELECT 1", numbers, alerts=alerts)


CITIES = toy_subject("listings", "city", "cities")
MARKETS = toy_subject("conversion", "market", "markets", prefix="market_")
SUBJECTS = (CITIES, MARKETS)
NAMES = {table.name for table in CITIES.tables}


class Shop:
    """A home with the toy subjects, and a Dagster instance."""

    def __init__(self, root, instance):
        self.root, self.instance = Path(root), instance
        self.settings()
        self.reload()

    def reload(self):
        self.location = load_location(Home(self.root), SUBJECTS)
        self.defs = self.location.definitions

    @property
    def project(self):
        return Project(Home(self.root), SUBJECTS)

    def settings(self, text=""):
        (self.root / "pricing.toml").write_text(f"[automation]\nsettle_seconds = 0\n{text}")

    def drop(self, city, content, name="count.txt"):
        file = self.root / "listings" / city / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(str(content))
        return file

    def run(self, city="a", select=None, tags=None, **config):
        """As the UI launches it."""
        sync_partitions(self.instance, self.project)
        return self.defs.resolve_job_def("refresh_listings").execute_in_process(
            {
                "ops": {"listings": {"config": config}},
                "loggers": {"console": {"config": {"log_level": "CRITICAL"}}},
            },
            self.instance,
            partition_key=city,
            raise_on_error=False,
            tags=tags,
            asset_selection=select and [dg.AssetKey.from_coercible(name) for name in select],
        )

    def follow(self, request):
        config = request.run_config.get("ops", {}).get("listings", {}).get("config", {})
        return self.run(request.partition_key, request.asset_selection, request.tags, **config)

    def sense(self):
        ref = self.instance.get_ref()
        with dg.build_sensor_context(instance_ref=ref, definitions=self.defs) as context:
            return self.defs.resolve_sensor_def("input_changes").evaluate_tick(context).run_requests

    def tick(self):
        repository = self.defs.get_repository_def()
        context = dg.build_schedule_context(
            self.instance, datetime.now(), repository_def=repository
        )
        schedule = self.defs.resolve_schedule_def("listings_schedule")
        return schedule.evaluate_tick(context).run_requests

    def refresh(self):
        return [self.follow(request) for request in self.sense()]

    def rows(self, table, city="a"):
        return query(
            self.root, f"SELECT * EXCLUDE city FROM {table} WHERE city = '{city}' ORDER BY ALL"
        )

    def shown(self, table, city="a"):
        only = dg.AssetRecordsFilter(dg.AssetKey(table), [city])
        [record] = self.instance.fetch_materializations(only, limit=1).records
        return {name: v.value for name, v in record.asset_materialization.metadata.items()}

    def status(self, table, city="a"):
        partitions = dg.DynamicPartitionsDefinition(name="city")
        return self.instance.get_status_by_partition(dg.AssetKey(table), [city], partitions)[
            city
        ].name

    def unsynced(self, city="a"):
        """The tables that the UI would not show as fresh."""
        graph = self.defs.resolve_asset_graph()
        loader = LoadingContextForTest(self.instance)
        resolver = CachingStaleStatusResolver(self.instance, graph, loader)
        return {n for n in NAMES if resolver.get_status(dg.AssetKey(n), city).name != "FRESH"}

    def assert_truthful(self, city="a"):
        """Each asset's latest materialization has the row count and the rows that are published."""
        for table in NAMES - {"alerts"}:
            shown, rows = self.shown(table, city), self.rows(table, city)
            lines = shown["preview"].split("\n\n")[0].splitlines()[2:]
            preview = [line.strip("| ").split(" | ") for line in lines]
            assert shown["dagster/row_count"] == len(rows), table
            assert {tuple(map(int, row)) for row in preview} <= set(rows), table

    def reason(self, result):
        return history.failure_reason(self.instance, result.run_id)


def reported(result):
    return {event.asset_key.path[0] for event in result.get_asset_materialization_events()}
