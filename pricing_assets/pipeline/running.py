"""A run as a stream of news, which whoever records the run draws on.

The last item is the `Summary`. Sending the run's id in reply commits; closing publishes nothing.
"""

import time
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from pathlib import Path

from pricing_assets.errors import UserError
from pricing_assets.pipeline.painter import pack
from pricing_assets.pipeline.project import Project
from pricing_assets.pipeline.subject import Subject
from pricing_assets.pipeline.summary import Summary, summarise
from pricing_assets.pipeline.update import Request, Update, updating
from pricing_assets.warehouse.schema import Table


@dataclass(frozen=True)
class Begun:
    """A step has begun, which writes these tables."""

    tables: tuple[Table, ...]


@dataclass(frozen=True)
class Ended:
    step: str
    seconds: float
    notes: list[str]


@dataclass(frozen=True)
class Plotted:
    table: Table
    packed: bytes


News = Generator[Begun | Ended | Plotted | Summary, str | None, None]


class StorageError(Exception):
    """The warehouse could not be written, which says nothing against the input."""


def run(project: Project, subject: Subject, name: str, request: Request, scratch: Path) -> News:
    with updating(project, subject, name, request, scratch) as update:
        project.warehouse.catch_up()
        is_dated = False
        for step in subject.steps:
            if update.needs(step):
                yield Begun(step.writes)
                start = time.perf_counter()
                update.build(step)
                reports = [update.rewrites[t].report for t in step.writes if t in update.rewrites]
                notes = dict.fromkeys(note for report in reports for note in report.notes)
                yield Ended(step.name, time.perf_counter() - start, list(notes))
            # Plots go out as soon as the day for their footer is known.
            is_dated |= any(table.name in subject.date_sql.split() for table in step.writes)
            if is_dated or step is subject.steps[-1]:
                yield from _new_plots(update)
        run_id = yield summarise(update)
        assert run_id
        try:
            update.commit(run_id)
        except UserError as error:
            raise StorageError(str(error)) from error


def _new_plots(update: Update) -> Iterator[Plotted]:
    waiting = {t: each.report.plots for t, each in update.rewrites.items() if each.report.plots}
    if not waiting:
        return
    day = update.draft.value(update.subject.date_sql)
    labels = (getattr(settings, "currency", None) for settings in update.settings.values())
    currency = next(filter(None, labels), "the files' currency")
    for table, plots in waiting.items():
        while plots:
            yield Plotted(table, pack(plots.pop(0), update.draft.partition.name, day, currency))
