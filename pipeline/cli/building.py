"""Commands that run the graph."""

from pathlib import Path
from typing import Annotated, Any

from typer import Exit, Option, Typer
from typer.core import TyperCommand

from pipeline.cli.options import GATE_FAILED, ConfigFile, Out

commands = Typer()


class _TakesSurveys(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Read `--survey a b`, as a shell's wildcard gives it, as `--survey a --survey b`."""
        spread: list[str] = []
        option = None
        for word in args:
            if word.startswith("-"):
                option = word.partition("=")[0]
            elif option == "--survey" and spread[-1] != option:
                spread.append(option)
            spread.append(word)
        return super().parse_args(ctx, spread)


@commands.command(cls=_TakesSurveys)
def build(
    survey: Annotated[
        list[Path] | None,
        Option(metavar="PATH...", help="Raw ASEC archives or files. Default: taxcalc's CPS file."),
    ] = None,
    donor: Annotated[
        Path | None,
        Option(metavar="PATH", help="A raw or processed PUF. Default: a synthetic donor."),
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
        raise Exit(GATE_FAILED)


@commands.command()
def ui(
    config: ConfigFile = None,
    out: Out = None,
    port: Annotated[int, Option(min=1, max=65535, help="The port on 127.0.0.1.")] = 3000,
) -> None:
    """Open the graph in Dagster, and run the nightly schedule."""
    from pipeline.ui import serve

    serve(config, out, port)
