"""A two-step subject that costs nothing to build, for tests of the machinery."""

import sys
from pathlib import Path
from uuid import uuid4

from pydantic import Field

from pricing_assets.home import Home
from pricing_assets.pipeline.project import Project
from pricing_assets.pipeline.scratch import scratch_folder
from pricing_assets.pipeline.settings import Settings
from pricing_assets.pipeline.step import step
from pricing_assets.pipeline.subject import Subject
from pricing_assets.pipeline.update import Request, updating
from pricing_assets.warehouse.published import open_published
from pricing_assets.warehouse.schema import Column, Table

NUMBERS = Table("raw_numbers", "Numbers.", "number", ("n",), (Column("n", "BIGINT", "It."),))
TOTAL = Table("total", "Their count.", "city", (), (Column("n", "BIGINT", "The count."),))


class Scaled(Settings):
    scale: int = Field(default=1, ge=1, description="What the count is multiplied by.")


@step(writes=[NUMBERS], files="count*")
def load(run, settings: Settings):
    count = sum(int(file.path.read_text()) for file in run.files)
    run.tables.write(NUMBERS, f"SELECT hash(range) // 2 AS n FROM range({count})")


@step(reads=[NUMBERS], writes=[TOTAL])
def add_up(run, settings: Scaled):
    run.tables.write(TOTAL, f"SELECT count(*) * {settings.scale} AS n FROM raw_numbers")


TOY = Subject("listings", "city", "cities", (load, add_up), "", "SELECT DATE '2030-01-02'", NUMBERS)


def project(root):
    return Project(Home(Path(root)), [TOY])


def drop(root, city, count, name="count.txt"):
    file = Path(root, "listings", city, name)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(str(count))
    return file


def stale(root, city):
    return [step.name for step in project(root).stale_steps(TOY, city)]


def run(root, city, wanted=TOY.steps, subject=TOY, **overrides):
    """Build the wanted steps and whatever is stale, with no Dagster. Returns the update."""
    opened, request = Project(Home(Path(root)), [subject]), Request(overrides)
    with (
        scratch_folder(opened.home, run_id := uuid4().hex) as scratch,
        opened.lock(subject.partition(city)),
        updating(opened, subject, city, request, scratch) as update,
    ):
        for chosen in subject.steps:
            if chosen in wanted or update.needs(chosen):
                update.build(chosen)
        update.commit(run_id)
    return update


def published(root):
    """For each city, its number of rows and its stored total. In a whole run they are equal."""
    with open_published(Home(Path(root))) as connection:
        rows = connection.execute(
            "FROM (SELECT city, count(*) FROM store.raw_numbers GROUP BY city) "
            "FULL JOIN store.total USING (city)"
        ).fetchall()
    return {city: (count, total) for city, count, total in rows}


if __name__ == "__main__":  # ROOT CITY FIRST LAST: one run for each count, announced once published
    root, city, first, last = sys.argv[1:]
    for count in range(int(first), int(last) + 1):
        drop(root, city, count)
        run(root, city)
        print(count, flush=True)
