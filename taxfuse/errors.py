"""The error for input that a user can mend."""

from collections.abc import Iterable
from itertools import islice
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError

NAMED_AT_MOST = 10


class InputError(ValueError):
    """Bad input. The message names the file, column and rows, and never a donor's amounts."""


def name_some(labels: Iterable[object]) -> str:
    """List the first few row numbers, ids or names, and count the rest."""
    remaining = iter(labels)
    named = ", ".join(str(label) for label in islice(remaining, NAMED_AT_MOST))
    unnamed = sum(1 for _ in remaining)
    return f"{named} and {unnamed:,} more" if unnamed else named


def name_problems(error: "ValidationError") -> str:
    """Each key that pydantic refused, and why, without the value."""
    return name_some(f"{'.'.join(map(str, p['loc']))}: {p['msg']}" for p in error.errors())
