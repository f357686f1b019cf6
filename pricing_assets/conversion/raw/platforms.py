"""The advertising platforms' headers, which platforms.toml lists by what they stand for."""

import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from pricing_assets.inputs.layout import header_key


@cache
def _listed() -> dict[str, dict[str, list[str]]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def headers(*roles: str) -> tuple[str, ...]:
    """The headers of these tables of platforms.toml, the preferred ones first."""
    return tuple(h for role in roles for listed in _listed()[role].values() for h in listed)


@cache
def _keys(role: str) -> list[str]:
    return [header_key(header) for header in headers(role)]


def stands_for(header: str, *roles: str) -> str | None:
    """The first of these roles that goes by this header."""
    key = header_key(header)
    return next((role for role in roles if key in _keys(role)), None)


def find(role: str, cells: Iterable[str]) -> int | None:
    """Where the preferred header for a role stands in a file's header."""
    keys = [*map(header_key, cells)]
    return next((keys.index(key) for key in _keys(role) if key in keys), None)


def mentions(text: str, role: str) -> bool:
    """For the tables that list parts of words."""
    key = header_key(text)
    return any(part in key for part in _keys(role))


def platform_of(used: Iterable[str]) -> str | None:
    """The platform that has all of these headers, or the few that do, as "A or B"."""
    known: dict[str, set[str]] = {}
    for by_platform in _listed().values():
        for platform, listed in by_platform.items():
            known.setdefault(platform, set()).update(map(header_key, listed))
    keys = {*map(header_key, used)}
    fitting = [platform for platform in known if keys <= known[platform]]
    return " or ".join(fitting) if 0 < len(fitting) <= 2 and "Other" not in fitting else None


def differ(one: str | None, other: str | None) -> bool:
    """Whether two results of `platform_of` rule each other out."""
    return bool(one and other and set(one.split(" or ")).isdisjoint(other.split(" or ")))
