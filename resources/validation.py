"""Typed settings from a user's plain values."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from taxfuse.errors import InputError, name_problems, name_some

Model = TypeVar("Model", bound=BaseModel)


def validated(model: type[Model], values: Mapping[str, Any], where: str) -> Model:
    """Build `model`, or name each key that is unknown or has a wrong value."""
    if unknown := [key for key in values if key not in model.model_fields]:
        named = (_with_hint(key, list(model.model_fields)) for key in unknown)
        raise InputError(f"{where}: unknown keys: {name_some(named)}.")
    try:
        return model.model_validate(values, strict=True)
    except ValidationError as error:
        raise InputError(f"{where}: {name_problems(error)}.") from None


def _with_hint(key: str, known: list[str]) -> str:
    close = get_close_matches(key.lower(), known, n=1)
    return f"{key} (did you mean {close[0]}?)" if close else key
