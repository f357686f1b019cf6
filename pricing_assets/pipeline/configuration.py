"""Reading `pricing.toml`."""

import json
import re
import tomllib
from collections.abc import Collection, Mapping
from difflib import get_close_matches
from typing import Any, TypeVar
from zoneinfo import ZoneInfo

from pydantic import Field, ValidationError, field_validator

from pricing_assets.errors import UserError
from pricing_assets.home import Home
from pricing_assets.pipeline.settings import Settings
from pricing_assets.pipeline.step import Step
from pricing_assets.pipeline.subject import Subject

Chosen = TypeVar("Chosen", bound=Settings)


class Automation(Settings):
    cron: str = Field(
        default="0 5 * * *", description="When the schedules refresh every partition."
    )
    timezone: str = Field(default="UTC", description="The IANA time zone of `cron`.")
    settle_seconds: float = Field(
        default=10, ge=0, description="How long a folder must stay unchanged before it is loaded."
    )
    listings_overdue_days: float = Field(
        default=120, gt=0, description="Warn when a city has had no new file for this long."
    )
    conversion_overdue_days: float = Field(
        default=2, gt=0, description="Warn when a market has had no new metrics for this long."
    )
    webhook_url: str | None = Field(
        default=None,
        description="Where to POST a JSON message when a run fails or a break opens.",
    )
    keep_runs_days: float = Field(
        default=30, gt=0, description="How long Dagster keeps finished runs and their plots."
    )

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        try:
            return ZoneInfo(name).key
        except (KeyError, OSError) as error:
            raise ValueError("expected a time zone such as Europe/Berlin") from error

    @field_validator("webhook_url")
    @classmethod
    def _web_address(cls, url: str | None) -> str | None:
        if url is not None and not re.fullmatch(r"https?://[^\s/]+\S*", url):
            raise ValueError("expected an address that starts with https:// or http://")
        return url

    def overdue_days(self, subject: Subject) -> float:
        return float(getattr(self, f"{subject.name}_overdue_days"))


class Configuration:
    """The settings file. A mistake under one city or market stops only that one."""

    def __init__(self, home: Home, subjects: Collection[Subject]):
        file = home.settings_file
        try:
            self._values = tomllib.loads(file.read_text("utf-8-sig")) if file.exists() else {}
        except (OSError, ValueError) as error:
            raise UserError(f"{file.name} is not valid UTF-8 TOML: {error}") from error
        _refuse_unknown(self._values, ["automation", *(s.section for s in subjects)], "top level")
        automation = _section(self._values, "automation")
        _refuse_unknown(automation, Automation.model_fields, "[automation]")
        self.automation = _validate(Automation, automation, f"{file.name}, [automation]")

    def names(self, subject: Subject) -> list[str]:
        """The partitions that have a section."""
        return list(_section(self._values, subject.section))

    def of_steps(
        self, subject: Subject, name: str, overrides: Mapping[str, Any] | None = None
    ) -> dict[Step, Settings]:
        """Every step's settings, so that a mistake in any of them is found before work starts."""
        return {s: self.settings(subject, name, s.settings, overrides) for s in subject.steps}

    def settings(
        self,
        subject: Subject,
        name: str,
        model: type[Chosen],
        overrides: Mapping[str, Any] | None = None,
    ) -> Chosen:
        """One group of a partition's settings, with a run's own values on top."""
        values = _section(_section(self._values, subject.section), name)
        heading = f"[{subject.section}.{name}]"
        _refuse_unknown(values, subject.setting_names, heading)
        is_overridden = any(setting in model.model_fields for setting in overrides or {})
        where = "The run's settings" if is_overridden else f"pricing.toml, {heading}"
        return _validate(model, {**values, **(overrides or {})}, where)


def _section(values: Mapping[str, Any], name: str) -> dict[str, Any]:
    section = values.get(name, {})
    if not isinstance(section, dict):
        raise UserError(
            f"pricing.toml: `{name}` stands where a heading such as [cities.nyc] belongs."
        )
    return section


def _refuse_unknown(given: Collection[str], known: Collection[str], heading: str) -> None:
    for name in given:
        if name not in known:
            close = get_close_matches(name.lower(), list(known), n=1)
            hint = f"Did you mean `{close[0]}`?" if close else "`pricing settings` lists them all."
            raise UserError(f"pricing.toml, {heading}: unknown setting `{name}`. {hint}")


def _validate(model: type[Chosen], values: Mapping[str, Any], where: str) -> Chosen:
    own = {name: value for name, value in values.items() if name in model.model_fields}
    try:
        # Strict JSON rules refuse "45" for a number, yet take a date with or without quotes.
        return model.model_validate_json(json.dumps(own, default=str), strict=True)
    except ValidationError as error:
        fault = error.errors()[0]
        # A webhook's address holds its secret, and errors end up in logs.
        value = "that" if fault["loc"] == ("webhook_url",) else repr(fault["input"])
        # Pydantic's path also has positions in lists, and the types that a union has tried.
        path = ".".join(
            p for p in fault["loc"] if isinstance(p, str) and "[" not in p and p != "str"
        )
        if fault["type"] == "extra_forbidden":
            raise UserError(f"{where}: unknown setting `{path}`.") from error
        name = f"`{path}` cannot be {value}: " if path else ""
        raise UserError(f"{where}: {name}{fault['msg'].removeprefix('Value error, ')}.") from error
