"""Each item's legs, from the donor to the calibrated file."""

import numpy as np
import pandas as pd

from taxfuse.catalogue import Catalogue
from taxfuse.evidence.weighted import Weighted
from taxfuse.pool.legs import can_be_shown, clone_weights, leg_total
from taxfuse.stages import Pool


def item_legs(
    files: dict[str, Weighted], raw: pd.DataFrame, pool: Pool, catalogue: Catalogue
) -> pd.DataFrame:
    donors = files["donor"].units
    on_clones = clone_weights(pool.tax_unit, donors)
    compared = {
        "donor": files["donor"],
        "raw": Weighted(raw, on_clones),
        "final": Weighted(pool.tax_unit, on_clones),
        "pool": files["pool"],
        "calibrated": files["calibrated"],
    }
    rows = []
    for item in catalogue.among(pool.donor.items):
        for sign in item.signs:
            # A pinned or raw leg of a few donors would give them away as well.
            shown = can_be_shown(donors[item.name], sign)
            totals = [
                leg_total(units[item.name], sign, weights) if shown else np.nan
                for units, weights in compared.values()
            ]
            rows.append((item.name, sign, item.name in pool.survey.items, *totals))
    return pd.DataFrame(rows, columns=["item", "sign", "measured", *compared])
