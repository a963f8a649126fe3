"""One of the files that the evidence compares."""

from typing import NamedTuple

import pandas as pd

from taxfuse.arrays import Floats


class Weighted(NamedTuple):
    """Tax units, with the weights of those that file."""

    units: pd.DataFrame
    weights: Floats


def filers(units: pd.DataFrame, weights: pd.Series) -> Weighted:
    return Weighted(units, (weights * units["is_filer"]).to_numpy())
