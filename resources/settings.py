"""The library's settings, as a typed resource that the launchpad can edit."""

from typing import Any

import dagster as dg
from pydantic import create_model

from resources.validation import validated
from taxfuse.exports import taxcalc_columns
from taxfuse.gates import check_waivers
from taxfuse.settings import Settings


def checked(settings: Settings) -> Settings:
    """Refuse items and waivers that make no sense, so that a typo costs no build."""
    taxcalc_columns(settings.catalogue())
    check_waivers(settings)
    return settings


class _ProvidesSettings(dg.ConfigurableResource[Settings]):
    def create_resource(self, context: dg.InitResourceContext) -> Settings:
        return checked(validated(Settings, self.model_dump(), "Settings"))


_FIELDS: dict[str, Any] = {
    name: (field.annotation, field) for name, field in Settings.model_fields.items()
}
SettingsResource = create_model(
    "SettingsResource", __base__=_ProvidesSettings, __doc__="What a build contains.", **_FIELDS
)
