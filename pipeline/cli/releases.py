"""Commands on published releases."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from pipeline.cli.options import AsJson, ConfigFile, Out

commands = Typer()

RELEASE_HELP = "A release, or an output folder for its latest."


@commands.command()
def score(
    release: Annotated[str, Argument(help=RELEASE_HELP)],
    reform: Annotated[
        str | None,
        Option(metavar="FILE", help="A Tax-Calculator reform in JSON, or an example's name."),
    ] = None,
    csv: Annotated[Path | None, Option(metavar="FILE", help="Also write the table here.")] = None,
    as_json: AsJson = False,
) -> None:
    """Run Tax-Calculator on a release, with or without a reform."""
    from rich.console import Console

    from taxfuse.score import score

    result = score(release, reform)
    if as_json:
        print(result.to_json())
    else:
        Console().print(result.table())
    if csv is not None:
        result.write_csv(csv)


@commands.command()
def diff(
    a: Annotated[str, Argument(help=RELEASE_HELP)],
    b: Annotated[str, Argument(help="The release to compare it with.")],
    as_json: AsJson = False,
) -> None:
    """Compare the inputs, settings and totals of two releases."""
    from taxfuse.release import describe, diff

    changes = diff(a, b)
    print(changes.model_dump_json(indent=1) if as_json else describe(changes))


@commands.command()
def prune(
    keep: Annotated[int, Option(min=1, metavar="N", help="How many, counting the latest.")],
    config: ConfigFile = None,
    out: Out = None,
) -> None:
    """Delete old releases. The latest always stays."""
    from pipeline.config import load_config

    deleted = load_config(config, out).store.prune(keep)
    print("\n".join(f"Deleted {name}" for name in deleted) or "There is nothing to delete.")
