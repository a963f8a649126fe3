"""Drawing every family in turn, each given the ones before it and within the catalogue's rules."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from taxfuse.arrays import Flags, Floats, row_sum
from taxfuse.catalogue import Item
from taxfuse.catalogue.rules import ceiling, enforce, within_limits
from taxfuse.imputer import Imputer
from taxfuse.pool.balance import choose, tilt
from taxfuse.seeds import next_seed
from taxfuse.settings import Settings

CANDIDATES = 4


@dataclass
class Chain:
    """One size class on one channel. Both tables hold `features`, `weight` and `filing_status`."""

    donors: pd.DataFrame
    recipients: pd.DataFrame
    features: list[str]
    items: list[str]
    settings: Settings
    gated: bool
    balanced: bool
    rng: np.random.Generator
    refused: int = 0
    """Candidates passed over because they broke a rule."""
    repaired: Counter[str] = field(default_factory=Counter)
    """Amounts clipped because every candidate broke one."""

    def __post_init__(self) -> None:
        self._catalogue, self._year = self.settings.catalogue(), self.settings.year

    def draw(self) -> pd.DataFrame:
        """`items` for each recipient."""
        known, drawn = self.recipients, list[str]()
        for family in self._catalogue.families.values():
            if targets := [name for name in family if name in self.items]:
                known = self._with_one_of(self._candidates(known, drawn, targets), known)
                drawn += targets
        return known[drawn]

    def _candidates(
        self, known: pd.DataFrame, drawn: list[str], targets: list[str]
    ) -> list[pd.DataFrame]:
        imputer = Imputer(
            "gated_qrf" if self.gated else "forest",
            families=[targets],
            random_state=next_seed(self.rng),
        )
        given = self._given(self.donors[known.columns], drawn, targets)
        imputer.fit(given, self.donors[targets], sample_weight=self.donors["weight"])
        return imputer.sample_many(self._given(known, drawn, targets), CANDIDATES)

    def _with_one_of(self, candidates: list[pd.DataFrame], known: pd.DataFrame) -> pd.DataFrame:
        stacked = pd.concat(candidates, ignore_index=True)
        items, weights = self._catalogue.among(stacked.columns), known["weight"].to_numpy()
        allowed = np.array([self._keeps_the_rules(known.join(draw), items) for draw in candidates])
        self.refused += int((~allowed).sum())
        allowed[:, ~allowed.any(axis=0)] = True

        scores: Floats = np.zeros(allowed.shape)
        if self.balanced and weights.any():
            donated, donor_weights = self.donors[stacked.columns], self.donors["weight"].to_numpy()
            scores = tilt(stacked, allowed, weights, donated, donor_weights)
        rows = choose(scores, allowed, self.rng) * len(known) + np.arange(len(known))
        units = known.join(stacked.take(rows).set_axis(known.index))
        self.repaired.update(enforce(units, items, self._year))
        return units

    def _given(self, units: pd.DataFrame, drawn: list[str], targets: list[str]) -> pd.DataFrame:
        """Trees cannot add, so they are also given the sums that matter: income, and each limit."""
        sums = {
            f"limit of {item.name}": ceiling(item, units, self._year)
            for item in self._catalogue.among(targets)
            if set(item.at_most) & set(units.columns)
        }
        if income := [item.name for item in self._catalogue.among(units.columns) if item.is_income]:
            sums["income so far"] = row_sum(units, income)
        return units[[*self.features, *drawn]].assign(**sums)

    def _keeps_the_rules(self, units: pd.DataFrame, items: list[Item]) -> Flags:
        kept = np.ones(len(units), bool)
        for item in items:
            if item.is_limited:
                kept &= within_limits(item, units, self._year) == units[item.name].to_numpy()
        return kept
