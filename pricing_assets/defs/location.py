"""Putting the assets and their automation together as a Dagster code location."""

import sys
from collections.abc import Sequence
from importlib import util

import dagster as dg

from pricing_assets.defs import automation, webhook
from pricing_assets.defs.assets import assets_of
from pricing_assets.errors import UserError
from pricing_assets.home import Home
from pricing_assets.pipeline.configuration import Automation
from pricing_assets.pipeline.project import Project
from pricing_assets.pipeline.subject import Subject


def definitions_of(subjects: Sequence[Subject]) -> dg.Definitions:
    home = Home.find()
    try:
        settings = automation.automation_settings(Project(home, subjects))
    except UserError:  # the UI must still load; every tick and run reports the mistake
        settings = Automation()
    jobs = [automation.job_of(subject) for subject in subjects]
    ours = dg.Definitions(
        assets=[assets_of(subject, subjects, settings) for subject in subjects],
        jobs=jobs,
        schedules=[
            automation.schedule_of(subject, subjects, job, settings)
            for subject, job in zip(subjects, jobs, strict=True)
        ],
        sensors=[automation.sensor_of(subjects, jobs), webhook.sensor_of(subjects)],
        # A subject is one op, so a process for each op would only add its start-up time.
        executor=dg.in_process_executor,
    )
    return dg.Definitions.merge(ours, _own_definitions(home))


def _own_definitions(home: Home) -> dg.Definitions:
    """The `defs` of the home's `assets.py`, or else the assets that it defines."""
    spec = util.spec_from_file_location("home_assets", home.own_assets)
    if not (home.own_assets.exists() and spec and spec.loader):
        return dg.Definitions()
    module = sys.modules[spec.name] = util.module_from_spec(spec)
    spec.loader.exec_module(module)
    own = getattr(module, "defs", None)
    return own or dg.Definitions(dg.load_assets_from_modules([module]))
