"""policyengine-us's single-year dataset: six tables in a pandas HDF5 store."""

import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd

from taxfuse.arrays import row_sum
from taxfuse.catalogue import Catalogue
from taxfuse.catalogue.items import BUSINESS
from taxfuse.exports.assumptions import STUDENT_AGES, business_w2_wages, casualty_floor
from taxfuse.exports.columns import policyengine_columns
from taxfuse.exports.rows import pieces, roles
from taxfuse.sources.roles import ROLE_FLAGS
from taxfuse.stages import unit_rows

POLICYENGINE_FILE = "policyengine.h5"
# With several threads, Blosc stores its blocks in the order in which they finish.
COMPRESSION: dict[str, Any] = {"complib": "blosc:zstd", "complevel": 1, "max_blosc_threads": 1}


def write_policyengine(
    household: pd.DataFrame,
    tax_unit: pd.DataFrame,
    person: pd.DataFrame,
    path: Path,
    catalogue: Catalogue,
    year: int,
) -> None:
    """Write the store. Household, tax unit and person ids are the release's own."""
    members = _members(tax_unit, person)
    tables: dict[str, Iterable[pd.DataFrame | pd.Series]] = {
        "person": _persons(person, members, policyengine_columns(catalogue, "person")),
        "tax_unit": _tax_units(tax_unit, policyengine_columns(catalogue, "tax_unit")),
        "household": [_households(household)],
        **{entity: [_groups(members, entity)] for entity in ("spm_unit", "family", "marital_unit")},
        "_time_period": [pd.Series([year])],
    }
    _create_without_times(path, tables)
    with warnings.catch_warnings(), pd.HDFStore(path, "a", **COMPRESSION) as store:
        # The engine reads pandas' layout, which keeps its column names as pickled attributes.
        warnings.filterwarnings("ignore", "serializing objects with pickle")
        for key, table in tables.items():
            for piece in table:
                store.put(key, piece, format="table", append=True, index=False, track_times=False)


def _create_without_times(path: Path, groups: Iterable[str]) -> None:
    """PyTables stamps the groups that it makes with the time, so h5py makes them."""
    with h5py.File(path, "w", track_times=False) as file:
        for name in groups:
            file.create_group(name, track_times=False)


def _members(tax_unit: pd.DataFrame, person: pd.DataFrame) -> pd.DataFrame:
    """Each person's groups, and the facts from which the engine works out the filing status."""
    rows = unit_rows(tax_unit, person)
    head, _, dependent = flags = roles(person)
    status = tax_unit["filing_status"]
    couple_or_dependent = np.where(dependent, len(tax_unit) + np.arange(len(person)), rows)
    whole_numbers = {
        "person_id": person["person_id"],
        "person_household_id": person["household_id"],
        "person_tax_unit_id": person["tax_unit_id"],
        "person_spm_unit_id": person["household_id"],
        "person_family_id": person["tax_unit_id"],
        "person_marital_unit_id": pd.factorize(couple_or_dependent)[0] + 1,
        "age": person["age"],
    }
    members = {name: np.asarray(values, np.int32) for name, values in whole_numbers.items()} | {
        # Without the roles, the engine marries a single parent to an adult dependent.
        **dict(zip(ROLE_FLAGS.values(), flags, strict=True)),
        "is_separated": head & (status == "separate").to_numpy()[rows],
        "is_surviving_spouse": head & (status == "surviving_spouse").to_numpy()[rows],
        "claimed_as_dependent_on_another_return": head & tax_unit["is_claimed"].to_numpy()[rows],
        "is_full_time_college_student": dependent & person["age"].isin(STUDENT_AGES).to_numpy(),
        "casualty_floor": head * casualty_floor(tax_unit)[rows],
    }
    if "is_female" in person:
        members["is_female"] = person["is_female"].to_numpy(bool)
    return pd.DataFrame(members, copy=False)


def _persons(
    person: pd.DataFrame, members: pd.DataFrame, columns: dict[str, list[str]]
) -> Iterator[pd.DataFrame]:
    for persons, facts in zip(pieces(person), pieces(members), strict=True):
        amounts = {variable: row_sum(persons, names) for variable, names in columns.items()}
        amounts["casualty_loss"] += facts.pop("casualty_floor").to_numpy()
        assumed = {
            "is_self_employed": persons[list(BUSINESS)].to_numpy().any(axis=1),
            "w2_wages_from_qualified_business": business_w2_wages(persons),
        }
        yield pd.DataFrame(facts.to_dict("series") | assumed | amounts)


def _tax_units(tax_unit: pd.DataFrame, columns: dict[str, list[str]]) -> Iterator[pd.DataFrame]:
    for units in pieces(tax_unit.reset_index(drop=True)):
        amounts = {variable: row_sum(units, names) for variable, names in columns.items()}
        yield pd.DataFrame({"tax_unit_id": units["tax_unit_id"].astype(np.int32)} | amounts)


def _households(household: pd.DataFrame) -> pd.DataFrame:
    table = pd.DataFrame(
        {
            "household_id": household["household_id"].to_numpy(np.int32),
            "household_weight": household["weight"].to_numpy(),
        }
    )
    if household["state_fips"].all():  # The engine knows no state 0.
        table["state_fips"] = household["state_fips"].to_numpy(np.int32)
    return table


def _groups(members: pd.DataFrame, entity: str) -> pd.DataFrame:
    return pd.DataFrame({f"{entity}_id": np.sort(members[f"person_{entity}_id"].unique())})
