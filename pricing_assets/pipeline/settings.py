"""The base of every group of settings."""

from pydantic import BaseModel, ConfigDict


class Settings(BaseModel):
    """The settings that one step uses. Changing one rebuilds that step and what follows it."""

    # Models are built on first use, which keeps commands that need none of them quick to start.
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)
