"""An item's legs, its positive and negative totals, on the clones and in the donor."""

import numpy as np
import pandas as pd

from taxfuse.arrays import Floats, Sign, leg, weighted_sum
from taxfuse.catalogue import Item
from taxfuse.stages import filer_clones

FEWEST_DONORS_SHOWN = 10
"""A figure that rests on fewer donors could give one away."""


def clone_weights(units: pd.DataFrame, donors: pd.DataFrame) -> Floats:
    """Source weights of filers on the PUF channel, scaled to the donor's total; 0 elsewhere."""
    weights = units["source_weight"].to_numpy() * filer_clones(units)
    return np.asarray(weights * donors["weight"].sum() / weights.sum())


def leg_total(amounts: pd.Series, sign: Sign, weights: Floats | pd.Series) -> float:
    return weighted_sum(leg(amounts, sign), weights)


def can_be_shown(donor_amounts: pd.Series, sign: Sign) -> bool:
    return bool(np.count_nonzero(leg(donor_amounts, sign)) >= FEWEST_DONORS_SHOWN)


def pin(units: pd.DataFrame, donors: pd.DataFrame, items: list[Item]) -> dict[str, float]:
    """Scale each leg of the signed items to the donor's, on filers' clones. Returns the factors."""
    weights = clone_weights(units, donors)
    clones = filer_clones(units)
    factors = {}
    for item in (item for item in items if item.signed):
        amounts = units[item.name].to_numpy(copy=True)
        for sign in item.signs:
            drawn = leg_total(units[item.name], sign, weights)
            wanted = leg_total(donors[item.name], sign, donors["weight"])
            # An empty leg cannot be scaled. The parity gate judges it.
            if drawn and wanted:
                factors[f"{item.name}:{sign}"] = wanted / drawn
                amounts[clones & (leg(amounts, sign) != 0)] *= wanted / drawn
        units[item.name] = amounts
    return factors
