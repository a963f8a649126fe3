"""Reading a reform: a local file in Tax-Calculator's JSON format, or a shipped example."""

import json
from pathlib import Path
from typing import Annotated

from pydantic import Field, StrictBool, StrictInt, TypeAdapter, ValidationError

from taxfuse.errors import InputError, name_some

EXAMPLES = Path(__file__).with_name("reforms")
MOST_BYTES = 100_000

Number = StrictBool | StrictInt | Annotated[float, Field(strict=True, allow_inf_nan=False)]
Provisions = dict[str, dict[int, Number | list[Number]]]
"""Each parameter's values, by the year in which they take effect."""


def examples() -> list[str]:
    """The names of the reforms that ship with the package."""
    return sorted(path.stem for path in EXAMPLES.glob("*.json"))


def read_reform(reform: str | Path) -> Provisions:
    """Read the file here: given a string, Tax-Calculator would fetch any URL in it."""
    path = _locate(reform)
    content = _parse(path)
    if isinstance(content, dict):
        content = content.get("policy", content)
    try:
        return TypeAdapter(Provisions).validate_python(content)
    except ValidationError as error:
        places = (" ".join(map(str, problem["loc"][:2])) for problem in error.errors())
        raise InputError(
            f"The reform {path} is malformed at {name_some(dict.fromkeys(places)) or 'its top'}."
            ' It must map parameters to years to numbers, as in {"II_rt7": {"2023": 0.396}}.'
        ) from None


def _locate(reform: str | Path) -> Path:
    path = Path(reform)
    if path.is_file():
        return path
    if (name := str(reform).removesuffix(".json")) in examples():
        return EXAMPLES / f"{name}.json"
    raise InputError(
        f"The reform {reform} is neither a local file nor an example: {', '.join(examples())}."
    )


def _parse(path: Path) -> object:
    from paramtools.utils import remove_comments  # type: ignore[import-untyped]

    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"The reform {path} is larger than {MOST_BYTES:,} bytes.")
    try:
        return json.loads(remove_comments(path.read_text(encoding="utf-8-sig")))
    except UnicodeDecodeError:
        raise InputError(f"The reform {path} is not UTF-8 text.") from None
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"The reform {path} cannot be read as JSON: {error}.") from None
