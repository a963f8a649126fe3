"""Links between the release's tables, and the pieces in which they are written."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from taxfuse.arrays import Flags, Ints
from taxfuse.stages import ROLE

ROWS_AT_A_TIME = 32_768


def unit_rows(tax_unit: pd.DataFrame, person: pd.DataFrame) -> Ints:
    """The position in `tax_unit` of each person's unit."""
    units = pd.Index(tax_unit["tax_unit_id"])
    return np.asarray(units.get_indexer(pd.Index(person["tax_unit_id"])))


def roles(person: pd.DataFrame) -> list[Flags]:
    """Who is a head, who a spouse and who a dependent."""
    return [(person["role"] == role).to_numpy() for role in ROLE.categories]


def pieces(table: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """The table a few rows at a time, so that writing needs little memory at any size."""
    for start in range(0, len(table), ROWS_AT_A_TIME):
        yield table.iloc[start : start + ROWS_AT_A_TIME]
