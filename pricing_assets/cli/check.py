"""`pricing check`: what a run would make of a file."""

import json
from dataclasses import asdict
from pathlib import Path

from pricing_assets.checkup import check_file
from pricing_assets.cli.terminal import show
from pricing_assets.conversion.raw.steps import load_metrics
from pricing_assets.errors import UserError
from pricing_assets.home import Home
from pricing_assets.inputs.options import Options
from pricing_assets.listings.raw.steps import load_listings
from pricing_assets.pipeline.configuration import Configuration
from pricing_assets.subjects import CONVERSION, LISTINGS, SUBJECTS


def check_and_print(
    home: Home, file: Path, city: str | None, market: str | None, as_json: bool
) -> None:
    if not file.is_file():
        raise UserError(f"There is no file at {file}.")
    found = asdict(check_file(file, _options(home, file, city, market)))
    if as_json:
        print(json.dumps(found, default=str))
        return
    rejected, warnings = found.pop("rejected"), found.pop("warnings")
    for name, value in (found | {"columns": ", ".join(found["columns"])}).items():
        if value is not None:
            show(f"{name.replace('_', ' ')}: {value}")
    for reason, count in rejected.items():
        show(f"rejected: {count} ({reason})")
    for warning in warnings:
        show(f"warning: {warning}")


def _options(home: Home, file: Path, city: str | None, market: str | None) -> Options | None:
    """The named partition's settings, else those of the folder that the file lies in."""
    folder = file.absolute().parent
    for subject, step, name in (
        (LISTINGS, load_listings, city),
        (CONVERSION, load_metrics, market),
    ):
        if name or (
            not (city or market) and folder.parent.resolve() == (home.root / subject.name).resolve()
        ):
            settings = Configuration(home, SUBJECTS).settings(
                subject, name or folder.name, step.settings
            )
            assert isinstance(settings, Options)
            return settings
    return None
