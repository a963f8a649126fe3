"""Made-up tasks with shapes unlike the default inputs'."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.imputer.task import Task


def made_up(donors: int = 50_000, targets: int = 20) -> Task:
    """Sparse lognormal amounts that share eight predictors and three hidden factors."""
    rng, rows = np.random.default_rng(0), donors + 50_000
    causes = rng.normal(size=(rows, 11))
    table = pd.DataFrame(causes[:, :8]).add_prefix("x")
    amounts = {}
    for number in range(targets):
        signal = causes @ (rng.normal(0, 0.5, 11) * (rng.random(11) < 0.4))
        present = signal + rng.normal(size=rows) > rng.uniform(-1, 2)
        amounts[f"y{number}"] = present * rng.lognormal(8 + signal / 2, 0.7)
    people = table.assign(weight=rng.uniform(50, 150, rows)).join(pd.DataFrame(amounts))
    return Task(people[:donors], people[donors:], list(table), list(amounts))


def odd_shapes() -> Iterator[tuple[str, Task]]:
    usual = made_up()
    yield "50,000 donors, 20 targets", usual
    yield "200 targets", made_up(targets=200)
    yield "2,000 donors", made_up(donors=2_000)
    rare = usual.donors.assign(rare=(usual.donors.index % 2_000 == 0) * 1e6)
    yield "one target, 25 nonzero donors", replace(usual, donors=rare, targets=["rare"])
    weights = 10 ** np.random.default_rng(1).uniform(0, 6, len(usual.donors))
    yield "weights from 1 to 1,000,000", replace(usual, donors=usual.donors.assign(weight=weights))
