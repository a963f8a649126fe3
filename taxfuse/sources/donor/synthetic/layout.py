"""Synthetic returns as the arrays of a processed PUF."""

from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from taxfuse.catalogue import CATALOGUE
from taxfuse.sources.donor.hdf5 import SYNTHETIC_MARK
from taxfuse.sources.donor.persons import roster
from taxfuse.sources.donor.processed import CLAIMED, ROLE_FLAGS

Arrays = dict[str, NDArray[Any]]
SAME_SEX_COUPLES = 0.01


def to_arrays(units: pd.DataFrame, rng: np.random.Generator) -> Arrays:
    """Amounts of person grain go to the head: only each return's total is ever read."""
    ids = np.arange(1.0, len(units) + 1)
    joint = (units["filing_status"] == "joint").to_numpy()
    row, role, number = roster(joint, units["dependents"].to_numpy())
    head, spouse = role == "head", role == "spouse"
    head_age, head_is_female = units["age"].to_numpy()[row], units["is_female"].to_numpy()[row]
    child_age = np.floor(rng.uniform(np.clip(head_age - 42, 0, 10), np.clip(head_age - 17, 1, 22)))
    spouse_is_female = head_is_female == (rng.random(len(row)) < SAME_SEX_COUPLES)
    coin = rng.random(len(row)) < 0.5
    statuses = units["filing_status"].cat
    arrays: Arrays = {
        "tax_unit_id": ids,
        "household_weight": units["weight"].to_numpy(),
        "filing_status": np.array(statuses.categories.str.upper(), "S")[statuses.codes],
        "person_id": ids[row] * 100 + number,
        "person_tax_unit_id": ids[row],
        "age": np.select(
            [head, spouse], [head_age, units["spouse_age"].to_numpy()[row]], child_age
        ),
        "is_male": 1.0 - np.select([head, spouse], [head_is_female, spouse_is_female], coin),
        CLAIMED: (head & units["is_claimed"].to_numpy()[row]).astype(float),
    }
    arrays |= {flag: (role == name).astype(float) for name, flag in ROLE_FLAGS.items()}
    heads = np.flatnonzero(head)
    for item in CATALOGUE.among(units.columns):
        arrays[item.name] = amounts = units.pop(item.name).to_numpy()
        if item.grain == "person":
            arrays[item.name] = np.zeros(len(row))
            arrays[item.name][heads] = amounts
    return arrays


def write_arrays(arrays: Arrays, path: Path, year: int | None = None) -> Path:
    """Save as HDF5: datasets at the root or, given a year, nested as `/<variable>/<year>`."""
    with h5py.File(path, "w") as file:
        file.attrs[SYNTHETIC_MARK] = True
        for name, values in arrays.items():
            file[name if year is None else f"{name}/{year}"] = values
    return path
