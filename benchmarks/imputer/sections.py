"""The comparisons. Each returns a table with one row for each contender."""

import json
import subprocess
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.imputer.measures import errors
from benchmarks.imputer.scf import halves, read_scf
from benchmarks.imputer.shapes import odd_shapes
from benchmarks.imputer.task import Task
from benchmarks.inputs import clone_frames, default_frames
from taxfuse import Imputer
from taxfuse.catalogue import CATALOGUE

SPLITS = 20


def default() -> pd.DataFrame:
    """Both methods, from the whole synthetic donor onto the survey's filers."""
    return _with_speedup(_both_methods(_default_task(), seed=0), "gated_qrf")


def clones() -> pd.DataFrame:
    """Both methods, from the whole synthetic donor onto the clones that a build draws onto."""
    task = Task(*clone_frames(), families=list(CATALOGUE.families.values()))
    return _with_speedup(_both_methods(task, seed=0), "gated_qrf")


def held_out() -> pd.DataFrame:
    """Half of the synthetic donor onto the other half, whose own values show the sampling error."""
    task = _default_task().held_out(seed=0)
    own = pd.DataFrame({"the half's own values": errors(task, task.recipients[task.targets])}).T
    return _with_speedup(pd.concat([_both_methods(task, seed=0), own]), "gated_qrf")


def scf() -> pd.DataFrame:
    """Both methods on halves of the real SCF, as means over 20 splits."""
    table = read_scf()
    splits = [_both_methods(halves(table, seed), seed) for seed in range(SPLITS)]
    return _with_speedup(pd.concat(splits).groupby(level=0, sort=False).mean(), "gated_qrf")


def shapes() -> pd.DataFrame:
    """Odd shapes of made-up data, each onto 50,000 recipients."""
    return pd.DataFrame(
        {name: _measured(task, *task.run(Imputer(random_state=0))) for name, task in odd_shapes()}
    ).T


def microimpute(interpreter: Path) -> pd.DataFrame:
    """Against microimpute's default forest, on one split of the real SCF."""
    task = halves(read_scf(), seed=0)
    with TemporaryDirectory() as name:
        folder = Path(name)
        columns = [*task.predictors, *task.targets, "weight"]
        task.donors[columns].astype(float).to_parquet(folder / "donors.parquet")
        task.recipients[task.predictors].astype(float).to_parquet(folder / "recipients.parquet")
        subprocess.run([interpreter, Path(__file__).with_name("peer.py"), folder], check=True)
        draws = pd.read_parquet(folder / "draws.parquet").set_axis(task.recipients.index)
        theirs = _measured(task, draws, json.loads((folder / "seconds.json").read_text()))
    return _with_speedup(pd.DataFrame(_forests(task, 0) | {"microimpute": theirs}).T, "microimpute")


@cache
def _default_task() -> Task:
    return Task(*default_frames(), families=list(CATALOGUE.families.values()))


def _forests(task: Task, seed: int) -> dict[str, dict[str, float]]:
    return {
        name: _measured(task, *task.run(Imputer(families=families, random_state=seed)))
        for name, families in [("forest, families", task.families), ("forest, no families", None)]
    }


def _both_methods(task: Task, seed: int) -> pd.DataFrame:
    gated = Imputer("gated_qrf", n_estimators=8, random_state=seed)
    return pd.DataFrame(_forests(task, seed) | {"gated_qrf": _measured(task, *task.run(gated))}).T


def _measured(task: Task, draws: pd.DataFrame, seconds: float) -> dict[str, float]:
    return {"seconds": seconds, **errors(task, draws)}


def _with_speedup(table: pd.DataFrame, baseline: str) -> pd.DataFrame:
    return table.assign(**{"times faster": table["seconds"][baseline] / table["seconds"]})
