"""How far a faithful draw's total can stray from the donor's by chance."""

import numpy as np
import pandas as pd

from taxfuse.arrays import Floats, weighted_sum

STANDARD_ERRORS = 4
RARE = 100
"""A total that rests on fewer donors has a sampling error of its own that matters."""


class Noise:
    """Sampling error of weighted totals over clones that are drawn within size classes.

    A unit's copies in one class meet the same donors, so they count as one draw.
    """

    def __init__(self, units: pd.DataFrame, weights: Floats, donors: pd.DataFrame) -> None:
        self._weights, self._classes = weights, units["size_class"].to_numpy()
        self._donor_classes = donors["size_class"].to_numpy()
        self._donor_weights = donors["weight"].to_numpy()
        draws = (
            pd.Series(weights)
            .groupby([self._classes, units["source_tax_unit_id"].to_numpy()])
            .sum()
        )
        in_class = donors["weight"] / donors.groupby("size_class")["weight"].transform("sum")

        def for_each_donor(of_draws: pd.Series) -> Floats:
            totals = of_draws.groupby(level=0).sum().reindex(self._donor_classes, fill_value=0)
            return np.asarray(in_class.to_numpy() * totals.to_numpy())

        self._leverage, self._times_drawn = for_each_donor(draws**2), for_each_donor(draws > 0)

    def allowance(self, values: Floats, donor_values: Floats) -> float:
        """The gap that chance can explain between the totals of `values` and `donor_values`.

        A rare amount is lumpy: one draw of it may be many expected standard errors. So the error
        seen in the draws counts too, with no amount taken as larger than the donor could supply.
        """
        expected = weighted_sum(donor_values**2, self._leverage)
        possible = np.zeros(self._donor_classes.max() + 1)
        np.maximum.at(possible, self._donor_classes, np.abs(donor_values))
        seen = np.minimum(np.abs(values), possible[self._classes]) * self._weights
        variance = max(expected, weighted_sum(seen, seen))
        if np.count_nonzero(donor_values) < RARE:
            variance += weighted_sum(donor_values**2, self._donor_weights**2)
        return STANDARD_ERRORS * float(np.sqrt(variance))

    def expected_draws(self, donor_values: Floats) -> float:
        return weighted_sum(donor_values != 0, self._times_drawn)
