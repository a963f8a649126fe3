"""How files mark a person's role, and who claims a dependent who heads a unit of their own."""

import numpy as np
import pandas as pd

from taxfuse.arrays import Ints
from taxfuse.stages import ROLE

ROLE_FLAGS = {role: f"is_tax_unit_{role}" for role in ROLE.categories}
"""The names that policyengine-us, and so a processed PUF, gives the roles."""
CLAIMANT = "claimant_source_person_id"
"""An optional person column: the survey's id of the head who claims this filer, or 0."""


def claims(persons: pd.DataFrame, person_id: str, *within: str) -> tuple[Ints, Ints]:
    """The positions of the dependents who file, and of their claimants.

    `person_id` is the column of the survey's ids, which are unique `within` those columns.
    """
    if CLAIMANT not in persons:
        return np.empty(0, int), np.empty(0, int)
    claimed = np.flatnonzero(persons[CLAIMANT])
    everyone = pd.MultiIndex.from_frame(persons[[*within, person_id]])
    sought = pd.MultiIndex.from_frame(persons[[*within, CLAIMANT]].iloc[claimed])
    return claimed, everyone.get_indexer_for(sought)
