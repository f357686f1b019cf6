"""Putting the assets and their automation together as a Dagster code location."""

import sys
import traceback
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import util

import dagster as dg

from pricing_assets.defs import automation, webhook
from pricing_assets.defs.assets import assets_of
from pricing_assets.errors import UserError, in_words
from pricing_assets.home import Home
from pricing_assets.pipeline.configuration import Automation
from pricing_assets.pipeline.project import Project
from pricing_assets.pipeline.subject import Subject


@dataclass(frozen=True)
class Location:
    definitions: dg.Definitions
    fault: str | None = None
    """Why the home's own assets are left out, if they are."""


def load(home: Home, subjects: Sequence[Subject]) -> Location:
    """No mistake in the home's `assets.py` keeps the product's own tables from being refreshed."""
    if not home.own_assets.exists():
        return Location(_ours(home, subjects))
    try:
        both = dg.Definitions.merge(_ours(home, subjects), _own_definitions(home))
        dg.Definitions.validate_loadable(both)
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(home.own_assets)]
        where = f"assets.py, line {lines[-1]}," if lines else "assets.py"
        fault = (
            f"{where} cannot be loaded, so your own assets are not refreshed. The other tables "
            f"go on. {in_words(error)}"
        )
        return Location(_ours(home, subjects, fault), fault)
    return Location(both)


def _ours(home: Home, subjects: Sequence[Subject], fault: str | None = None) -> dg.Definitions:
    try:
        settings = automation.automation_settings(Project(home, subjects))
    except UserError:  # the UI must still load; every tick and run reports the mistake
        settings = Automation()
    jobs = [automation.job_of(subject) for subject in subjects]
    return dg.Definitions(
        assets=[assets_of(subject, subjects, settings) for subject in subjects],
        jobs=jobs,
        schedules=[
            automation.schedule_of(subject, subjects, job, settings)
            for subject, job in zip(subjects, jobs, strict=True)
        ],
        sensors=[automation.sensor_of(subjects, jobs), webhook.sensor_of(subjects, fault)],
        # A subject is one op, so a process for each op would only add its start-up time.
        executor=dg.in_process_executor,
    )


def _own_definitions(home: Home) -> dg.Definitions:
    """The `defs` of the home's `assets.py`, or else the assets that it defines."""
    spec = util.spec_from_file_location("home_assets", home.own_assets)
    assert spec and spec.loader
    module = sys.modules[spec.name] = util.module_from_spec(spec)
    spec.loader.exec_module(module)
    own = getattr(module, "defs", None)
    return own or dg.Definitions(dg.load_assets_from_modules([module]))
