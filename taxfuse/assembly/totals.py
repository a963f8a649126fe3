"""The weighted totals by which releases are compared."""

import numpy as np

from taxfuse.arrays import Floats, leg, weighted_sum
from taxfuse.catalogue import Catalogue
from taxfuse.release.manifest import Total
from taxfuse.stages import Pool

MILLION = 1_000_000


def totals(pool: Pool, catalogue: Catalogue) -> dict[str, Total]:
    """Counts, AGI and every item at the final weights. A signed item has a total for each leg."""
    units = pool.tax_unit
    weight = units["weight"].to_numpy()
    filers = weight * units["is_filer"].to_numpy()
    agi = units["agi"].to_numpy()
    found = {
        "households": _total(pool.household["weight"].to_numpy()),
        "persons": _total(pool.person["weight"].to_numpy()),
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
