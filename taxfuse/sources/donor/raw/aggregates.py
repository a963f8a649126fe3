"""The aggregate rows, each the mean of returns that were too extreme to publish."""

import numpy as np
import pandas as pd

from taxfuse.arrays import Floats, leg

AGGREGATE_IDS = range(999_996, 1_000_000)
AGI_RANGE_EDGES = (0, 1e7, 1e8)
MOST_COPIES = 100


def expand(aggregates: pd.DataFrame, returns: pd.DataFrame, items: list[str]) -> pd.DataFrame:
    """`returns`, followed by copies of extreme ones that hold each aggregate row's totals."""
    tables, next_id = [returns], max(AGGREGATE_IDS.stop, returns["tax_unit_id"].max() + 1)
    for _, row in aggregates.loc[aggregates["weight"] > 0, ["weight", "agi", *items]].iterrows():
        count = min(int(np.ceil(row["weight"])), MOST_COPIES)
        models = returns.loc[np.resize(_most_alike(returns["agi"], row["agi"])[:count], count)]
        sizes = models["agi"].abs().clip(lower=1).to_numpy()
        growth = abs(row["agi"]) / sizes.mean()
        amounts = {
            item: _with_mean(growth * models[item].to_numpy(), row[item], sizes) for item in items
        }
        ids = next_id + np.arange(count)
        tables.append(models.assign(**amounts, tax_unit_id=ids, weight=row["weight"] / count))
        next_id += count
    return pd.concat(tables, ignore_index=True)


def _most_alike(agi: pd.Series, mean: float) -> pd.Index:
    """The most extreme returns that are no further out than the range that `mean` lies in."""
    if mean < 0:
        return agi.nsmallest(MOST_COPIES).index
    limit = min((edge for edge in AGI_RANGE_EDGES if edge > mean), default=np.inf)
    below = agi[agi < limit]
    return (below if len(below) else agi).nlargest(MOST_COPIES).index


def _with_mean(amounts: Floats, mean: float, sizes: Floats) -> Floats:
    """Scale the amounts of the mean's sign to meet it, or share it by `sizes` if there are none."""
    if mean == 0:
        return np.zeros(len(amounts))
    same = leg(amounts, "positive" if mean > 0 else "negative")
    if not same.any():
        return np.asarray(sizes * mean / sizes.mean())
    opposite = amounts - same
    return np.asarray(opposite + same * (mean - opposite.mean()) / same.mean())
