"""Synthetic returns as the arrays of a processed PUF."""

from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from taxfuse.catalogue import CATALOGUE
from taxfuse.sources.donor.hdf5 import SYNTHETIC_MARK
from taxfuse.sources.donor.persons import persons_of
from taxfuse.sources.donor.processed import CLAIMED
from taxfuse.sources.roles import ROLE_FLAGS

Arrays = dict[str, NDArray[Any]]


def to_arrays(units: pd.DataFrame, rng: np.random.Generator) -> Arrays:
    """Amounts of person grain go to the head: only each return's total is ever read."""
    units = units.assign(tax_unit_id=np.arange(1.0, len(units) + 1))
    persons = persons_of(units, rng)
    row, head = persons["row"].to_numpy(), (persons["role"] == "head").to_numpy()
    head_age = units["age"].to_numpy()[row]
    child_age = np.floor(rng.uniform(np.clip(head_age - 42, 0, 10), np.clip(head_age - 17, 1, 22)))
    statuses = units["filing_status"].cat
    arrays: Arrays = {
        "tax_unit_id": units["tax_unit_id"].to_numpy(),
        "household_weight": units["weight"].to_numpy(),
        "filing_status": np.array(statuses.categories.str.upper(), "S")[statuses.codes],
        "person_id": persons["person_id"].to_numpy(),
        "person_tax_unit_id": persons["tax_unit_id"].to_numpy(),
        "age": np.where(persons["role"] == "dependent", child_age, persons["age"]),
        "is_male": (~persons["is_female"]).to_numpy(float),
        CLAIMED: (head & units["is_claimed"].to_numpy()[row]).astype(float),
    }
    arrays |= {flag: (persons["role"] == name).to_numpy(float) for name, flag in ROLE_FLAGS.items()}
    heads = np.flatnonzero(head)
    for item in CATALOGUE.among(units.columns):
        arrays[item.name] = amounts = units[item.name].to_numpy()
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
