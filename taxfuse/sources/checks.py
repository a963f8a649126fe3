"""What every survey and donor must satisfy. Demographics fail closed: nothing is filled in."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from taxfuse.errors import InputError, name_some
from taxfuse.stages import FILING_STATUS, ROLE, Population

OLDEST_AGE = 120

Fault = tuple[str, pd.Series]
"""What is wrong, and the ids of the tax units where it is."""


def check_population(population: Population, file_label: str) -> None:
    """Raise an error that names every fault and its tax units."""
    if population.units.empty:
        raise InputError(f"{file_label}: there are no tax units.")
    for faults in (_id_faults, _content_faults):
        found = [
            f"{fault} in tax units {name_some(ids.unique())}"
            for fault, ids in faults(population)
            if len(ids)
        ]
        if found:
            raise InputError(f"{file_label}: {'; '.join(found)}.")
    if not population.units["weight"].any():
        raise InputError(f"{file_label}: every weight is zero.")


def _id_faults(population: Population) -> Iterator[Fault]:
    unit_ids, links = population.units["tax_unit_id"], population.persons["tax_unit_id"]
    yield "tax_unit_id is repeated", unit_ids[unit_ids.duplicated()]
    yield "person_id is repeated", links[population.persons["person_id"].duplicated()]
    yield "persons point to a missing tax unit", links[~links.isin(unit_ids)]


def _content_faults(population: Population) -> Iterator[Fault]:
    yield from _person_faults(population)
    yield from _unit_faults(population)


def _person_faults(population: Population) -> Iterator[Fault]:
    persons = population.persons
    links = persons["tax_unit_id"]
    yield "role is missing or unknown", links[~persons["role"].isin(ROLE.categories)]
    plausible_age = persons["age"].between(0, OLDEST_AGE).fillna(False)
    yield "age is missing or impossible", links[~plausible_age]
    if population.source.records_sex:
        yield "sex is missing", links[persons["is_female"].isna()]


def _unit_faults(population: Population) -> Iterator[Fault]:
    units, persons = population.units, population.persons
    ids = units["tax_unit_id"]
    rows = population.unit_rows()
    heads, spouses = (
        np.bincount(rows[(persons["role"] == role).to_numpy()], minlength=len(units))
        for role in ("head", "spouse")
    )
    yield "there is no head", ids[heads == 0]
    yield "there is more than one head", ids[heads > 1]
    yield "there is more than one spouse", ids[spouses > 1]
    known_status = units["filing_status"].isin(FILING_STATUS.categories)
    yield "filing_status is missing or unknown", ids[~known_status]
    yield "weight is missing or negative", ids[~units["weight"].between(0, np.inf, "left")]
    for item in population.source.items:
        yield f"{item} is missing or infinite", ids[~np.isfinite(units[item])]
