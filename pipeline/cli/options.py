"""Exit codes, and the options that commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

from pipeline.environment import CONFIG_VARIABLE

GATE_FAILED, BAD_INPUT, UNEXPECTED = 1, 2, 3

ConfigFile = Annotated[
    Path | None, Option(metavar="FILE", envvar=CONFIG_VARIABLE, help="A TOML settings file.")
]
Out = Annotated[
    str | None, Option(metavar="DIR", help="A folder or fsspec URL for releases. Default: ./out.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
