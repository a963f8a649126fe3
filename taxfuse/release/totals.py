"""The weighted totals by which releases are compared."""

import numpy as np
import pandas as pd

from taxfuse.arrays import Floats, leg, weighted_sum
from taxfuse.catalogue import Catalogue
from taxfuse.release.manifest import Total
from taxfuse.stages import Calibration, Pool

MILLION = 1_000_000


def totals(pool: Pool, calibration: Calibration, catalogue: Catalogue) -> dict[str, Total]:
    """Counts, AGI and every item at the final weights. A signed item has a total for each leg."""
    units = pool.tax_unit

    def weights(table: pd.DataFrame) -> Floats:
        return calibration.weight_of(table).to_numpy()

    weight = weights(units)
    filers = weight * units["is_filer"].to_numpy()
    agi = units["agi"].to_numpy()
    found = {
        "households": _total(weights(pool.household)),
        "persons": _total(weights(pool.person)),
        "tax_units": _total(weight),
        "returns": _total(filers),
        "returns_from_1m": _total(filers * (agi >= MILLION)),
        "agi": _total(filers * agi),
        "agi_from_1m": _total(filers * agi * (agi >= MILLION)),
    }
    for item in catalogue.among(units.columns):
        for sign in item.signs:
            name = f"{item.name}.{sign}" if item.signed else item.name
            found[name] = _total(weight * leg(units[item.name], sign))
    return found


def _total(parts: Floats) -> Total:
    return Total(value=parts.sum(), noise=np.sqrt(weighted_sum(parts, parts)))
