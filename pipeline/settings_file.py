"""The TOML settings file. Its paths are relative to the file, and options override it."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from resources.validation import Model, validated
from taxfuse.errors import InputError
from taxfuse.release.provenance import PATH_SETTINGS
from taxfuse.settings import Settings

TABLES = ("store", "cluster", "nightly")
"""Where and when to build. Every other key says what to build."""

_PATHS = {*PATH_SETTINGS, "out", "stages", "tls_ca", "tls_cert", "tls_key"}


class SettingsFile:
    def __init__(self, path: Path | None) -> None:
        self._values = {} if path is None else _read(path)
        self._name = str(path or "Settings")
        self._folder = path.parent if path else Path()

    def settings(self, **options: Any) -> Settings:
        stored = {key: value for key, value in self._values.items() if key not in TABLES}
        return validated(Settings, self._merged(stored, options), self._name)

    def table(self, name: str, model: type[Model], **options: Any) -> Model:
        stored = self._values.get(name, {})
        if not isinstance(stored, dict):
            raise InputError(f"{self._name}: {name} must be a table, under the heading [{name}].")
        return validated(model, self._merged(stored, options), f"{self._name} [{name}]")

    def _merged(self, stored: Mapping[str, Any], options: Mapping[str, Any]) -> dict[str, Any]:
        given = {name: value for name, value in options.items() if value is not None}
        return _anchored(stored, self._folder) | _anchored(given, Path())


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
            return os.path.normpath(folder.resolve() / Path(value).expanduser())
        return value

    return {name: absolute(value) if name in _PATHS else value for name, value in values.items()}
