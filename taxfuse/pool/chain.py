"""Drawing every family in turn, each given the ones before it and within the catalogue's rules."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from taxfuse.arrays import Flags, row_sum
from taxfuse.catalogue import Catalogue, Item
from taxfuse.catalogue.rules import ceiling, enforce, within_limits
from taxfuse.imputer import Imputer
from taxfuse.seeds import next_seed

REDRAWS = 3


@dataclass
class Chain:
    catalogue: Catalogue
    year: int
    method: str
    rng: np.random.Generator
    redrawn: int = 0
    repaired: Counter[str] = field(default_factory=Counter)

    def draw(
        self, donors: pd.DataFrame, recipients: pd.DataFrame, features: list[str], items: list[str]
    ) -> pd.DataFrame:
        """`items` for each recipient. Both tables hold `features`, `weight` and `filing_status`."""
        known, drawn = recipients.copy(deep=False), list[str]()
        for family in self.catalogue.families.values():
            if targets := [name for name in family if name in items]:
                known = self._draw_family(donors, known, features, drawn, targets)
                drawn += targets
        return known[drawn]

    def _draw_family(
        self,
        donors: pd.DataFrame,
        known: pd.DataFrame,
        features: list[str],
        drawn: list[str],
        targets: list[str],
    ) -> pd.DataFrame:
        items = self.catalogue.among(targets)
        given = self._given(known, features, drawn, items)
        imputer = Imputer(method=self.method, families=[targets], random_state=next_seed(self.rng))
        imputer.fit(
            self._given(donors[known.columns], features, drawn, items),
            donors[targets],
            sample_weight=donors["weight"],
        )
        units = pd.concat([known, imputer.sample(given, sample_weight=known["weight"])], axis=1)

        rows = units.index[self._breaks_a_rule(units, items)]
        self.redrawn += len(rows)
        for _ in range(REDRAWS):
            if len(rows):
                redrawn = imputer.sample(given.loc[rows], random_state=next_seed(self.rng))
                units.loc[rows, targets] = redrawn
                rows = rows[self._breaks_a_rule(units.loc[rows], items)]
        self.repaired.update(enforce(units, items, self.year))
        return units

    def _given(
        self, units: pd.DataFrame, features: list[str], drawn: list[str], items: list[Item]
    ) -> pd.DataFrame:
        """Trees cannot add, so they are also given the sums that matter: income, and each limit."""
        sums = {
            f"limit of {item.name}": ceiling(item, units, self.year)
            for item in items
            if item.at_most and set(item.at_most) & set(units.columns)
        }
        income = [
            item.name
            for item in self.catalogue.among(drawn)
            if item.in_agi in ("income", "schedule_d")
        ]
        if income:
            sums["income so far"] = row_sum(units, income)
        return units[[*features, *drawn]].assign(**sums)

    def _breaks_a_rule(self, units: pd.DataFrame, items: list[Item]) -> Flags:
        broken = [within_limits(item, units, self.year) != units[item.name] for item in items]
        return np.asarray(np.any(broken, axis=0))
