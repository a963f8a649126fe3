"""Noise on drawn amounts, so that no record carries a donor's exact figures."""

import numpy as np
import pandas as pd

from taxfuse.arrays import Flags
from taxfuse.catalogue import Item
from taxfuse.catalogue.rules import ceiling

LEAST_MOVE, GREATEST_MOVE = 0.01, 0.06
# Enough to change a small amount's nearest dollar, and too little to turn $1 into $0.
LEAST_DOLLARS = 0.51


def perturb(
    units: pd.DataFrame, item: Item, chosen: Flags, year: int, rng: np.random.Generator
) -> None:
    """Move the chosen amounts up or down with equal chance, within their sign and limits."""
    amounts = units[item.name].to_numpy(copy=True)
    size = np.abs(amounts[chosen])
    move = np.maximum(size * rng.uniform(LEAST_MOVE, GREATEST_MOVE, len(size)), LEAST_DOLLARS)
    room = np.clip(ceiling(item, units, year)[chosen] - size, 0, 0.75 * size)
    amounts[chosen] += np.minimum(move, room) * rng.choice([-1, 1], len(size))
    units[item.name] = amounts
