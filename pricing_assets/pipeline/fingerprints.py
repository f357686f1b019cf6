"""Fingerprints: a step is current when its code, settings, files and upstream steps are unchanged.

They are committed with the data. Dagster's own history cannot serve, because it shows the steps of
a run that was discarded as materialized.
"""

import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from pricing_assets.inputs.files import InputFile
from pricing_assets.pipeline.execution import files_of
from pricing_assets.pipeline.settings import Settings
from pricing_assets.pipeline.step import Step
from pricing_assets.pipeline.subject import Subject

_PACKAGE = Path(__file__).parent.parent
_SHARED_CODE = ("algorithms", "inputs")


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def code_version(subject: Subject) -> str:
    """Follows the source itself, so that nobody has to remember to raise a number."""
    sources = sorted(
        path
        for folder in (subject.name, *_SHARED_CODE)
        for path in (_PACKAGE / folder).rglob("*")
        if path.suffix in (".py", ".sql")
    )
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:8]


def fingerprint(
    subject: Subject,
    step: Step,
    code: str,
    settings: Settings,
    files: Sequence[InputFile],
    earlier: Mapping[str, str],
) -> str:
    """Starts with the code version. `earlier` has the fingerprints of the upstream steps."""
    return f"{code}-" + digest(
        settings.model_dump(mode="json"),
        [(file.name, file.digest) for file in files_of(step, files)],
        [earlier[upstream.name] for upstream in subject.upstream(step)],
    )
