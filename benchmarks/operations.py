"""The UI against the command line, and replicates on two workers against one process."""

import subprocess
import time
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

import dagster as dg

from tests.operations.browser import browser_page, launch
from tests.operations.cluster import cluster
from tests.operations.processes import dagster_ui
from tests.pipeline.inputs import append
from tests.pipeline.running import TAXFUSE, hashes


def seconds_to_build(settings, out, *options):
    start = time.perf_counter()
    command = [TAXFUSE, "build", "--config", settings, "--out", out, *options]
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def click_against_command(settings, folder):
    command = seconds_to_build(settings, folder / "command")
    with (
        dagster_ui(settings, folder / "click", folder / "home") as url,
        dg.DagsterInstance.from_config(str(folder / "home")) as instance,
        browser_page() as page,
    ):
        page.goto(f"{url}/asset-groups")
        page.get_by_text("Materialize all").wait_for()
        start = time.perf_counter()
        launch(page, instance, "Materialize all")
        click = time.perf_counter() - start
    assert hashes(folder / "click") == hashes(folder / "command")
    print(f"Materialize all {click:.1f} s, command {command:.1f} s: {click / command:.2f} times")
    return command


def workers_against_one_process(settings, folder, count, without):
    """The replicates' own time is the build's, less that of a build `without` them."""
    option = ("--replicates", str(count))
    alone = seconds_to_build(settings, folder / "alone", *option) - without
    with cluster(folder) as (lines, _, _):
        append(settings, *lines)
        together = seconds_to_build(settings, folder / "together", *option) - without
    assert hashes(folder / "together") == hashes(folder / "alone")
    print(
        f"{count} replicates: one process {alone:.1f} s, two workers {together:.1f} s:"
        f" {alone / together:.2f} times as fast"
    )


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--sample", type=float, default=1.0)
    parser.add_argument("--synthetic-returns", type=int, default=210_000)
    parser.add_argument("--replicates", type=int, default=4)
    options = parser.parse_args()
    with TemporaryDirectory() as name:
        folder = Path(name)
        settings = folder / "settings.toml"
        settings.write_text(
            f"sample = {options.sample}\nsynthetic_returns = {options.synthetic_returns}\n"
        )
        without = click_against_command(settings, folder)
        workers_against_one_process(settings, folder, options.replicates, without)


if __name__ == "__main__":
    main()
