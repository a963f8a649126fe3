"""The people on a return."""

import numpy as np
import pandas as pd

from taxfuse.arrays import Flags, Ints
from taxfuse.stages import ROLE

FIRST_DEPENDENT = 3


def roster(joint: Flags, dependents: Ints) -> tuple[Ints, pd.Categorical, Ints]:
    """Each person's return (by row), role and number: 1 head, 2 spouse, 3 and up dependents."""
    sizes = 1 + joint + dependents
    row = np.repeat(np.arange(len(sizes)), sizes)
    place = np.arange(len(row)) - (np.cumsum(sizes) - sizes)[row]
    number = 1 + place + ((place > 0) & ~joint[row])
    role = pd.Categorical.from_codes(np.minimum(number, FIRST_DEPENDENT) - 1, dtype=ROLE)
    return row, role, number
