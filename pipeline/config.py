"""The settings file: what to build, where to put it, where to run replicates, and when."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from resources.cluster import Cluster
from resources.settings import checked_settings, validated
from resources.store import ReleaseStore
from taxfuse.errors import InputError
from taxfuse.release.provenance import PATH_SETTINGS
from taxfuse.settings import Settings

_PATHS = {*PATH_SETTINGS, "out", "stages", "tls_ca", "tls_cert", "tls_key"}


class Nightly(BaseModel):
    cron: str = Field(default="0 2 * * *", description="When to look for changes.")
    timezone: str = Field(default="UTC", description="An IANA name, such as America/New_York.")
    webhook: str | None = Field(
        default=None, pattern="^https?://", description="A URL that is told of a failed night."
    )


class _Tables(BaseModel):
    store: dict[str, Any] = {}
    cluster: dict[str, Any] = {}
    nightly: dict[str, Any] = {}


@dataclass(frozen=True)
class Config:
    settings: Settings = field(default_factory=Settings)
    store: ReleaseStore = field(default_factory=ReleaseStore)
    cluster: Cluster = field(default_factory=Cluster)
    nightly: Nightly = field(default_factory=Nightly)

    def run_config(self) -> dict[str, Any]:
        """The same choices, as the launchpad takes them."""
        chosen = {"settings": self.settings, "store": self.store, "cluster": self.cluster}
        return {"resources": {key: {"config": part.model_dump()} for key, part in chosen.items()}}


def load_config(path: Path | None = None, out: str | None = None, **options: Any) -> Config:
    """Read a settings file, if there is one. `out` and the options override it unless None."""
    values = {} if path is None else _read(path)
    where, folder = ("Settings", Path()) if path is None else (str(path), path.parent)
    named = {name: values.pop(name) for name in _Tables.model_fields if name in values}
    tables = validated(_Tables, named, where)

    def merged(stored: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
        chosen = {name: value for name, value in given.items() if value is not None}
        return _anchored(stored, folder) | _anchored(chosen, Path())

    config = Config(
        checked_settings(merged(values, options), where),
        validated(ReleaseStore, merged(tables.store, {"out": out}), f"{where} [store]"),
        validated(Cluster, merged(tables.cluster, {}), f"{where} [cluster]"),
        validated(Nightly, tables.nightly, f"{where} [nightly]"),
    )
    config.cluster.check_encrypted()
    return config


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read the settings file {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"The settings file {path} must be saved as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"The settings file {path} is not valid TOML: {error}.") from None


def _anchored(values: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """The values with absolute paths, so that every process finds the same files."""

    def absolute(value: Any) -> Any:
        if isinstance(value, list):
            return [absolute(path) for path in value]
        if isinstance(value, str | Path) and "://" not in str(value):
            return str((folder / Path(value).expanduser()).absolute())
        return value

    return {name: absolute(value) if name in _PATHS else value for name, value in values.items()}
