"""Donors to learn from and recipients to draw onto."""

from dataclasses import dataclass, field, replace
from time import perf_counter
from typing import Self

import numpy as np
import pandas as pd

from taxfuse.imputer import Imputer


@dataclass(frozen=True)
class Task:
    """Both tables have the predictors and a `weight`; the donors also have the targets."""

    donors: pd.DataFrame
    recipients: pd.DataFrame
    predictors: list[str]
    targets: list[str]
    families: list[list[str]] = field(default_factory=list)

    def run(self, imputer: Imputer) -> tuple[pd.DataFrame, float]:
        """The draws, and the seconds that fitting and drawing took together."""
        X, Y = self.donors[self.predictors], self.donors[self.targets]
        start = perf_counter()
        imputer.fit(X, Y, self.donors["weight"])
        draws = imputer.sample(self.recipients)
        return draws, perf_counter() - start

    def held_out(self, seed: int) -> Self:
        """The task of drawing from a random half of the donors onto the other half."""
        first = np.random.default_rng(seed).random(len(self.donors)) < 0.5
        return replace(self, donors=self.donors[first], recipients=self.donors[~first])
