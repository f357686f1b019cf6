"""Settings as Dagster config, so that the Launchpad can override any of them for one run."""

import datetime as dt
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import dagster as dg
from pydantic import BaseModel

from pricing_assets.pipeline.settings import default_text
from pricing_assets.pipeline.subject import Subject


def config_schema(subject: Subject) -> dict[str, dg.Field]:
    """No field has a Dagster default: one that is left out takes its value from `pricing.toml`."""
    return {
        name: dg.Field(
            _config_type(field.annotation),
            is_required=False,
            description=f"{field.description} Default: pricing.toml, else {default_text(field)}.",
        )
        for step in subject.steps
        for name, field in step.settings.model_fields.items()
    }


def _config_type(annotation: Any) -> Any:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin in (Union, UnionType):
        kinds = [argument for argument in arguments if argument is not NoneType]
        return dg.Noneable(_config_type(kinds[0])) if len(kinds) == 1 else dg.Any
    if origin is Annotated:
        return _config_type(arguments[0])
    if origin in (list, tuple):
        return [_config_type(arguments[0])]
    if origin is dict:
        return dg.Map(str, _config_type(arguments[1]))
    if origin is Literal:
        return type(arguments[0])
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return dg.Permissive()  # checked with the other settings, before any work
    return str if annotation is dt.date else annotation
