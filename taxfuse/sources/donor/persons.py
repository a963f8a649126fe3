"""The people on a return."""

import numpy as np
import pandas as pd

from taxfuse.arrays import expand
from taxfuse.stages import ROLE

FIRST_DEPENDENT = 3
ADULT_AGES = (18, 85)
SAME_SEX_COUPLES = 0.01
HUSBAND_IS_OLDER_BY = 2
AGE_GAP_SPREAD = 4


def persons_of(returns: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """A head, a spouse if the return is joint, and its dependents, whose ages are left missing.

    `returns` has `tax_unit_id`, `filing_status`, `dependents`, and the head's `age` and
    `is_female`. Persons add `row`, their return's position, and `number`: 1 for the head, 2 for the
    spouse, and from 3 for dependents.
    """
    joint = (returns["filing_status"] == "joint").to_numpy()
    sizes = 1 + joint + returns["dependents"].to_numpy(int)
    row, place = expand(np.zeros_like(sizes), sizes)
    number = 1 + place + ((place > 0) & ~joint[row])
    ids = returns["tax_unit_id"].to_numpy()[row]
    age, female = returns["age"].to_numpy(float)[row], returns["is_female"].to_numpy(bool)[row]
    gap = rng.normal(HUSBAND_IS_OLDER_BY * np.where(female, 1, -1), AGE_GAP_SPREAD)
    coin, filers = rng.random(len(row)), [number == 1, number == 2]
    return pd.DataFrame(
        {
            "person_id": ids * 100 + number,
            "tax_unit_id": ids,
            "role": pd.Categorical.from_codes(np.minimum(number, FIRST_DEPENDENT) - 1, dtype=ROLE),
            "age": np.select(filers, [age, np.rint(age + gap).clip(*ADULT_AGES)], np.nan),
            "is_female": np.select(
                filers, [female, female == (coin < SAME_SEX_COUPLES)], coin < 0.5
            ),
            "row": row,
            "number": number,
        }
    )
