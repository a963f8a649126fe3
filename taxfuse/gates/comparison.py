"""An item's totals on some of the pool's rows, against the donor's."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from taxfuse.arrays import Floats, leg, weighted_sum
from taxfuse.catalogue import Item
from taxfuse.gates.noise import Noise
from taxfuse.pool.legs import FEWEST_DONORS_SHOWN

TOLERANCE = 0.25
LARGE_LEG = 10e9
SURE_DRAWS = 15
"""With this many draws expected, getting none is not chance."""


class Comparison:
    """Compares per unit of weight, and remembers each error that is safe to show."""

    def __init__(
        self,
        units: pd.DataFrame,
        weights: pd.Series,
        donors: pd.DataFrame,
        for_large_legs: float | None,
    ) -> None:
        self._units, self._donors, self._for_large_legs = units, donors, for_large_legs
        self._rows = np.flatnonzero(weights)
        self._weights = weights.to_numpy()[self._rows] * donors["weight"].sum() / weights.sum()
        drawn = units[["size_class", "source_tax_unit_id"]].iloc[self._rows]
        self._noise = Noise(drawn, self._weights, donors)
        self.errors: dict[str, float] = {}
        self.large: set[tuple[str, str]] = set()

    def faults(self, item: Item) -> Iterator[str]:
        drawn, given = self._amounts(item)
        for sign in ("positive", "negative"):
            legs, tolerance = (leg(drawn, sign), leg(given, sign)), TOLERANCE
            if abs(weighted_sum(legs[1], self._donors["weight"])) > LARGE_LEG:
                self.large.add((item.name, sign))
                tolerance = self._for_large_legs or TOLERANCE
            yield from self._gap(item, f"{sign} total", *legs, tolerance)
        yield from self._gap(
            item, "nonzero rate", 1.0 * (drawn != 0), 1.0 * (given != 0), TOLERANCE
        )

        if np.ptp(drawn) == 0 < np.ptp(given) and self._noise.expected_draws(given) >= SURE_DRAWS:
            yield "it is constant"

    def has_flipped(self, item: Item, allow_for_chance: bool) -> bool:
        """Whether the net sign is the opposite of the donor's."""
        drawn, given = self._amounts(item)
        net, wanted = self._totals(drawn, given)
        is_rare = min((drawn > 0).sum(), (drawn < 0).sum()) < SURE_DRAWS
        allowance = self._noise.allowance(drawn, given) if allow_for_chance or is_rare else 0
        return net * wanted < 0 and abs(net - wanted) > allowance

    def _amounts(self, item: Item) -> tuple[Floats, Floats]:
        return self._units[item.name].to_numpy()[self._rows], self._donors[item.name].to_numpy()

    def _gap(
        self, item: Item, measure: str, drawn: Floats, given: Floats, tolerance: float
    ) -> Iterator[str]:
        total, wanted = self._totals(drawn, given)
        by = ""
        if np.count_nonzero(given) >= FEWEST_DONORS_SHOWN:
            self.errors[f"{item.name}: {measure}"] = error = total / wanted - 1
            by = f" by {error:+.0%}"
        gap = abs(total - wanted)
        if gap > tolerance * abs(wanted) and gap > self._noise.allowance(drawn, given):
            yield f"its {measure} differs from the donor's{by}"

    def _totals(self, drawn: Floats, given: Floats) -> tuple[float, float]:
        return weighted_sum(drawn, self._weights), weighted_sum(given, self._donors["weight"])
