"""Everything that decides a build's content, as one value for each thing that can change."""

import hashlib
import json
from pathlib import Path

from taxfuse.digest import sha256
from taxfuse.errors import InputError
from taxfuse.release.provenance import code_fingerprint, library_versions
from taxfuse.settings import Settings
from taxfuse.sources.donor import donor_files
from taxfuse.sources.survey import survey_files

Fingerprint = dict[str, str]

_ROOT = Path(__file__).parents[1]
_PACKAGES = ("pipeline", "assets", "resources", "taxfuse")


def fingerprint(settings: Settings) -> Fingerprint:
    inputs = {
        "survey": survey_files(settings),
        "donor": donor_files(settings),
        "SOI": [Path(path) for path in settings.soi],
        "targets": [Path(settings.targets)] if settings.targets else [],
    }
    return {
        **{f"{role} files": _digest_files(role, paths) for role, paths in inputs.items()},
        **{f"setting {name}": _digest(value) for name, value in settings.model_dump().items()},
        **{f"{name} version": version for name, version in library_versions().items()},
        "code": _digest([code_fingerprint(_ROOT / package) for package in _PACKAGES]),
    }


def differences(first: Fingerprint, second: Fingerprint) -> list[str]:
    return [part for part in first | second if first.get(part) != second.get(part)]


def _digest_files(role: str, paths: list[Path]) -> str:
    for path in paths:
        if not path.is_file():
            raise InputError(f"The {role} file {path} does not exist, or is not a file.")
    return _digest([sha256(path) for path in paths])


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, default=str).encode()).hexdigest()[:16]
