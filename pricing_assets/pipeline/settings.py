"""The base of every group of settings."""

import json

from pydantic import BaseModel, ConfigDict
from pydantic.fields import FieldInfo


class Settings(BaseModel):
    """The settings that one step uses. Changing one rebuilds that step and what follows it."""

    # Models are built on first use, which keeps commands that need none of them quick to start.
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


def default_text(field: FieldInfo) -> str:
    """A setting's default as it would be written in `pricing.toml`."""
    default = field.get_default(call_default_factory=True)
    return "unset" if default is None else json.dumps(default, ensure_ascii=False)
