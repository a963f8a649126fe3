"""The command line. Each command imports what it needs, so that `--help` answers at once."""

import sys
import traceback
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option
from typer.core import TyperCommand, TyperGroup

from pipeline.environment import CONFIG_VARIABLE
from taxfuse.errors import InputError

GATE_FAILED, BAD_INPUT, UNEXPECTED = 1, 2, 3


class _Commands(TyperGroup):
    def main(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().main(*args, **kwargs)
        except (InputError, OSError) as error:
            print(f"Error: {error}", file=sys.stderr)
            sys.exit(BAD_INPUT)
        except Exception:
            # Python's own traceback shows no variables. Its exit code would mean a failed gate.
            traceback.print_exc()
            sys.exit(UNEXPECTED)


class _TakesSurveys(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Read `--survey a b`, as a shell's wildcard gives it, as `--survey a --survey b`."""
        spread: list[str] = []
        for word in args:
            if spread[-2:-1] == ["--survey"] and not word.startswith("-"):
                spread.append("--survey")
            spread.append(word)
        return super().parse_args(ctx, spread)


app = typer.Typer(
    cls=_Commands,
    help="Build US tax microdata: survey households with tax detail drawn from the IRS PUF.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

ConfigFile = Annotated[
    Path | None, Option(metavar="FILE", envvar=CONFIG_VARIABLE, help="A TOML settings file.")
]
Out = Annotated[
    str | None, Option(metavar="DIR", help="A folder or fsspec URL for releases. Default: ./out.")
]


@app.command(cls=_TakesSurveys)
def build(
    survey: Annotated[
        list[Path] | None,
        Option(metavar="PATH...", help="Raw ASEC archives or files. Default: taxcalc's CPS file."),
    ] = None,
    donor: Annotated[
        Path | None, Option(help="A raw or processed PUF. Default: a synthetic donor.")
    ] = None,
    year: Annotated[int | None, Option(metavar="Y", help="The tax year to build.")] = None,
    config: ConfigFile = None,
    out: Out = None,
    seed: Annotated[int | None, Option(metavar="N", help="Seeds every draw.")] = None,
    sample: Annotated[
        float | None, Option(metavar="SHARE", help="Keep this share of households, for a trial.")
    ] = None,
    replicates: Annotated[
        int | None, Option(metavar="M", help="Repeat the imputation M times to measure its noise.")
    ] = None,
    record: Annotated[bool, Option("--record", help="Keep the run in the UI's history.")] = False,
) -> None:
    """Build a release, and publish it if it passes its gates.

    Exits with 0 when published, 1 when a gate failed, and 2 on bad input.
    """
    from pipeline.build import build
    from pipeline.config import load_config

    chosen = load_config(
        config,
        out,
        survey=survey,
        donor=donor,
        year=year,
        seed=seed,
        sample=sample,
        replicates=replicates,
    )
    if not build(chosen, record):
        raise typer.Exit(GATE_FAILED)


@app.command()
def ui(
    config: ConfigFile = None,
    out: Out = None,
    port: Annotated[int, Option(min=1, max=65535, help="The port on 127.0.0.1.")] = 3000,
) -> None:
    """Open the graph in Dagster, and run the nightly schedule."""
    from pipeline.ui import serve

    serve(config, out, port)


@app.command()
def prune(
    keep: Annotated[int, Option(min=1, metavar="N", help="How many, counting the latest.")],
    config: ConfigFile = None,
    out: Out = None,
) -> None:
    """Delete old releases. The latest always stays."""
    from pipeline.config import load_config

    deleted = load_config(config, out).store.prune(keep)
    print("\n".join(f"Deleted {name}" for name in deleted) or "There is nothing to delete.")
