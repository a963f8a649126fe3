"""The command line. Each command imports what it needs, so that `--help` answers at once."""

import sys
import traceback
from io import TextIOWrapper
from typing import Any

from typer import Typer
from typer.core import TyperGroup

from pipeline.cli import building, releases, sources
from pipeline.cli.options import BAD_INPUT, UNEXPECTED
from taxfuse.errors import InputError


class _Commands(TyperGroup):
    def main(self, *args: Any, **kwargs: Any) -> Any:
        if isinstance(sys.stdout, TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")  # a user's text, on a terminal that is ASCII
        try:
            return super().main(*args, **kwargs)
        except (InputError, OSError) as error:
            print(f"Error: {error}", file=sys.stderr)
            sys.exit(BAD_INPUT)
        except Exception:
            # Python's own traceback shows no variables. Its exit code would mean a failed gate.
            traceback.print_exc()
            sys.exit(UNEXPECTED)


app = Typer(
    cls=_Commands,
    help="Build US tax microdata: survey households with tax detail drawn from the IRS PUF.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for commands in (building.commands, releases.commands, sources.commands):
    app.add_typer(commands)
