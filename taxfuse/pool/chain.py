"""Drawing every family in turn, each given the ones before it and within the catalogue's rules."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from taxfuse.arrays import Flags, Floats, row_sum
from taxfuse.catalogue import Catalogue, Item
from taxfuse.catalogue.rules import ceiling, enforce, within_limits
from taxfuse.imputer import Imputer
from taxfuse.pool.balance import choose, tilt
from taxfuse.seeds import next_seed

CANDIDATES = 4

Method = Literal["forest", "gated_qrf"]


@dataclass
class Chain:
    catalogue: Catalogue
    year: int
    balanced: bool
    rng: np.random.Generator
    refused: int = 0
    """Candidates passed over because they broke a rule."""
    repaired: Counter[str] = field(default_factory=Counter)
    """Amounts clipped because every candidate broke one."""

    def draw(
        self,
        method: Method,
        donors: pd.DataFrame,
        recipients: pd.DataFrame,
        features: list[str],
        items: list[str],
    ) -> pd.DataFrame:
        """`items` for each recipient. Both tables hold `features`, `weight` and `filing_status`."""
        known, drawn = recipients, list[str]()
        for family in self.catalogue.families.values():
            if targets := [name for name in family if name in items]:
                candidates = self._candidates(method, donors, known, [*features, *drawn], targets)
                known = self._with_one_of(candidates, donors, known)
                drawn += targets
        return known[drawn]

    def _candidates(
        self,
        method: Method,
        donors: pd.DataFrame,
        known: pd.DataFrame,
        features: list[str],
        targets: list[str],
    ) -> list[pd.DataFrame]:
        imputer = Imputer(method, families=[targets], random_state=next_seed(self.rng))
        imputer.fit(
            self._given(donors[known.columns], features, targets),
            donors[targets],
            sample_weight=donors["weight"],
        )
        given = self._given(known, features, targets)
        return imputer.sample_many(given, CANDIDATES)

    def _with_one_of(
        self, candidates: list[pd.DataFrame], donors: pd.DataFrame, known: pd.DataFrame
    ) -> pd.DataFrame:
        stacked = pd.concat(candidates, ignore_index=True)
        items, weights = self.catalogue.among(stacked.columns), known["weight"].to_numpy()
        allowed = np.array([self._keeps_the_rules(known.join(draw), items) for draw in candidates])
        self.refused += int((~allowed).sum())
        allowed[:, ~allowed.any(axis=0)] = True

        scores: Floats = np.zeros(allowed.shape)
        if self.balanced and weights.any():
            scores = tilt(
                stacked, allowed, weights, donors[stacked.columns], donors["weight"].to_numpy()
            )
        rows = choose(scores, allowed, self.rng) * len(known) + np.arange(len(known))
        units = known.join(stacked.take(rows).set_axis(known.index))
        self.repaired.update(enforce(units, items, self.year))
        return units

    def _given(self, units: pd.DataFrame, features: list[str], targets: list[str]) -> pd.DataFrame:
        """Trees cannot add, so they are also given the sums that matter: income, and each limit."""
        sums = {
            f"limit of {item.name}": ceiling(item, units, self.year)
            for item in self.catalogue.among(targets)
            if set(item.at_most) & set(units.columns)
        }
        if income := [item.name for item in self.catalogue.among(units.columns) if item.is_income]:
            sums["income so far"] = row_sum(units, income)
        return units[features].assign(**sums)

    def _keeps_the_rules(self, units: pd.DataFrame, items: list[Item]) -> Flags:
        kept = np.ones(len(units), bool)
        for item in items:
            if item.is_limited:
                kept &= within_limits(item, units, self.year) == units[item.name].to_numpy()
        return kept
