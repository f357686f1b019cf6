"""Fingerprints: a step is current when its code, settings, files and input tables are unchanged.

They are committed with the rows, so they hold for a restored backup and whatever becomes of
Dagster's history.
"""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from pricing_assets.inputs.files import InputFile
from pricing_assets.pipeline.settings import Settings
from pricing_assets.pipeline.step import Step
from pricing_assets.warehouse.builds import Build, overrides_behind

_PACKAGE = Path(__file__).parent.parent
# Code that decides no table's rows.
_NOT_LOGIC = re.compile(r"^(pipeline|warehouse)/|(plots|plotting)\.py$|^(errors|home)\.py$")
# Parsing the sources properly would add a third of a second to every command.
_IMPORT = re.compile(r"^ *from pricing_assets\.?([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_LIBRARY = re.compile(r"^ *(?:from|import) (\w+)", re.MULTILINE)
# The libraries whose release can change a result, with the names that they are installed under.
_LIBRARIES = {
    name: [name]
    for name in (
        *("duckdb", "numba", "numpy", "pandas", "pyarrow", "pyproj", "scipy", "shapely"),
        *("babel", "ftfy", "icalendar", "python_calamine"),
    )
} | {"xgboost": ["xgboost-cpu", "xgboost"]}
_STRING_OR_COMMENT = re.compile(
    r'(?s:"{3}.*?"{3})'
    r'|"(?:\\.|[^"\\\n])*"'
    r"|'(?:\\.|[^'\\\n])*'"
    r"|(?P<comment>#.*)"
)


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def fingerprint(
    step: Step, settings: Settings, files: Sequence[InputFile], builds: Mapping[str, Build]
) -> str:
    """Tables count by their content, so one that is rebuilt the same makes nothing else stale."""
    versions = table_versions(builds)
    return digest(
        code_version(step),
        settings.model_dump(mode="json"),
        [(file.name, file.digest) for file in step.select(files)],
        [versions.get(table.name) for table in step.reads],
        is_cleared(step, builds),
        inherited_overrides(step, builds),
    )


def inherited_overrides(step: Step, builds: Mapping[str, Build]) -> dict[str, Any]:
    return overrides_behind(builds, [table.name for table in step.reads])


def is_cleared(step: Step, builds: Mapping[str, Build]) -> bool:
    """Whether a step's tables stay empty, because the partition has nothing to model."""
    is_spared = step.files or step.runs_when_empty
    return not is_spared and any(build.is_empty for build in builds.values())


def table_versions(builds: Mapping[str, Build]) -> dict[str, str]:
    return {name: version for build in builds.values() for name, version in build.versions.items()}


def tables_digest(builds: Mapping[str, Build]) -> str:
    return digest(table_versions(builds))


def code_version(step: Step) -> str:
    """Follows the source and its libraries, so that nobody has to remember to raise a number."""
    return _version(Path(step.function.__code__.co_filename))


def logic_files(module: Path) -> set[Path]:
    """A module, what it imports of the package however late, and their SQL and data. No plots."""
    found, waiting = set(), [module]
    while waiting:
        if (path := waiting.pop()) not in found:
            found.add(path)
            waiting += _uses(path)
    return found


def without_remarks(source: str) -> str:
    """Python source less its comments, docstrings and empty lines."""

    def kept(found: re.Match[str]) -> str:
        if found[0].startswith('"""'):
            before = source[max(0, found.start() - 200) : found.start()]
            # A text that stands alone as a statement, and not in a call or a list.
            is_alone = re.search(r"(\A|[^(,\[{\s])\s*(\A|\n) *\Z", before)
            return "" if is_alone and source[found.end()] == "\n" else found[0]
        return "" if found["comment"] else found[0]

    code = _STRING_OR_COMMENT.sub(kept, source)
    return "\n".join(filter(None, map(str.rstrip, code.splitlines())))


@cache
def _version(module: Path) -> str:
    files = logic_files(module)
    imported = {"duckdb"}.union(*map(_libraries, files)) & _LIBRARIES.keys()
    return digest(sorted(map(_file_digest, files)), sorted(map(_release, imported)))[:8]


@cache
def _file_digest(path: Path) -> str:
    if path.suffix == ".py":
        return digest(without_remarks(_source(path)))
    return digest(re.sub(r"(?m)^\s*--.*\n", "", _source(path)))


@cache
def _libraries(path: Path) -> list[str]:
    return _LIBRARY.findall(_source(path))


@cache
def _release(library: str) -> list[str]:
    from importlib.metadata import distributions

    found = (next(iter(distributions(name=name)), None) for name in _LIBRARIES[library])
    return [library, *(each.version for each in found if each)]


@cache
def _source(path: Path) -> str:
    return path.read_text(encoding="utf-8")


@cache
def _uses(path: Path) -> list[Path]:
    source, used = _source(path), list[Path]()
    for parent, names in _IMPORT.findall(source):
        folder = parent.replace(".", "/")
        candidates = [folder, f"{folder}/__init__"]
        candidates += [f"{folder}/{name}" for name in re.findall(r"\w+", names) if name.islower()]
        files = (f"{candidate}.py".lstrip("/") for candidate in candidates)
        used += [_PACKAGE / file for file in files if not _NOT_LOGIC.search(file)]
    for owner, name in re.findall(r'sql_beside\(\s*([^,]*),\s*(?:"(\w+)")?', source):
        # A name or a folder that is worked out at run time could be any of them.
        pattern = "sql" if owner == "__file__" else "../**/sql"
        used += path.parent.glob(f"{pattern}/{name or '*'}.sql")
    used += [path.parent / name for name in re.findall(r'"(\w+\.json)"', source)]
    used.append(path.with_suffix(".toml"))
    return [file for file in used if file.exists()]
