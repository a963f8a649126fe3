"""The library's settings, as a typed resource that the launchpad can edit."""

from collections.abc import Mapping
from typing import Any, TypeVar

import dagster as dg
from pydantic import BaseModel, ValidationError, create_model

from taxfuse.errors import InputError, name_some
from taxfuse.exports import taxcalc_columns
from taxfuse.gates import check_waivers
from taxfuse.settings import Settings

Model = TypeVar("Model", bound=BaseModel)


def validated(model: type[Model], values: Mapping[str, Any], where: str) -> Model:
    """Build `model`, or name each key that is unknown or has a wrong value."""
    try:
        return model.model_validate(values, strict=True, extra="forbid")
    except ValidationError as error:
        problems = (
            f"{'.'.join(map(str, problem['loc']))}: "
            + ("unknown key" if problem["type"] == "extra_forbidden" else problem["msg"])
            for problem in error.errors()
        )
        raise InputError(f"{where}: {name_some(problems)}.") from None


def checked_settings(values: Mapping[str, Any], where: str = "Settings") -> Settings:
    """Settings whose items and waivers make sense, so that a typo costs no build."""
    settings = validated(Settings, values, where)
    taxcalc_columns(settings.catalogue())
    check_waivers(settings)
    return settings


class _ProvidesSettings(dg.ConfigurableResource[Settings]):
    def create_resource(self, context: dg.InitResourceContext) -> Settings:
        return checked_settings(self.model_dump())


_FIELDS: dict[str, Any] = {
    name: (field.annotation, field) for name, field in Settings.model_fields.items()
}
SettingsResource = create_model(
    "SettingsResource", __base__=_ProvidesSettings, __doc__="What a build contains.", **_FIELDS
)
