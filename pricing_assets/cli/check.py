"""`pricing check`: what a run would make of a file."""

import json
from dataclasses import asdict
from pathlib import Path

from pricing_assets.checkup import Checkup, check_file
from pricing_assets.cli.terminal import show
from pricing_assets.errors import UserError
from pricing_assets.home import Home
from pricing_assets.inputs.options import Options
from pricing_assets.pipeline.configuration import Configuration
from pricing_assets.subjects import CONVERSION, LISTINGS, SUBJECTS


def check_and_print(
    home: Home, file: Path, city: str | None, market: str | None, as_json: bool
) -> None:
    if not file.is_file():
        raise UserError(f"There is no file at {file}.")
    found = asdict(_check(home, file, city, market))
    if as_json:
        print(json.dumps(found, default=str))
        return
    rejected, warnings = found.pop("rejected"), found.pop("warnings")
    for name, value in found.items():
        if value is not None:
            text = (", ".join(value) or "none") if isinstance(value, list) else value
            show(f"{name.replace('_', ' ')}: {text}")
    for reason, count in rejected.items():
        show(f"rejected: {count} ({reason})")
    for warning in warnings:
        show(f"warning: {warning}")


def _check(home: Home, file: Path, city: str | None, market: str | None) -> Checkup:
    """With the named city's or market's settings, else those of the folder that it lies in."""
    place = file.parent.resolve() / file.name
    for subject, folder in ((LISTINGS, city), (CONVERSION, market)):
        name, root = file.name, (home.root / subject.name).resolve()
        if root in place.parent.parents:
            lies_in, *within = place.relative_to(root).parts
            name, folder = "/".join(within), folder if city or market else lies_in
        if folder:
            models = (step.settings for step in subject.steps)
            model = next(model for model in models if issubclass(model, Options))
            settings = Configuration(home, SUBJECTS).settings(subject, folder, model)
            return check_file(file, settings, name, folder, subject.section)
    return check_file(file)
