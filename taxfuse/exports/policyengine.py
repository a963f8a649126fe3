"""policyengine-us's single-year dataset: six tables in a pandas HDF5 store."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from taxfuse.arrays import Ints, row_sum
from taxfuse.catalogue import Catalogue
from taxfuse.exports.assumptions import STUDENT_AGES, business_w2_wages, casualty_floor
from taxfuse.exports.columns import policyengine_columns
from taxfuse.exports.rows import pieces, unit_rows

POLICYENGINE_FILE = "policyengine.h5"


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
    tables = {
        "person": _persons(person, members, policyengine_columns(catalogue, "person")),
        "tax_unit": _tax_units(tax_unit, policyengine_columns(catalogue, "tax_unit")),
        "household": [_households(household)],
        "spm_unit": [_groups(members, "spm_unit")],
        "family": [_groups(members, "family")],
        "marital_unit": [_groups(members, "marital_unit")],
    }
    # With several threads, Blosc stores its blocks in the order in which they finish.
    with pd.HDFStore(path, "w", complevel=1, complib="blosc:zstd", max_blosc_threads=1) as store:
        for key, table in tables.items():
            _store(store, key, table)
        _store(store, "_time_period", [pd.Series([year])])


def _store(store: pd.HDFStore, key: str, table: Iterable[pd.DataFrame | pd.Series]) -> None:
    # Only the table format can leave out the time of writing.
    for piece in table:
        store.put(key, piece, format="table", append=True, index=False, track_times=False)


def _members(tax_unit: pd.DataFrame, person: pd.DataFrame) -> pd.DataFrame:
    """Each person's groups, and the facts from which the engine works out the filing status."""
    rows = unit_rows(tax_unit, person)
    head, spouse, dependent = (
        (person["role"] == role).to_numpy() for role in ("head", "spouse", "dependent")
    )
    status = tax_unit["filing_status"]
    ids = {
        "person_id": person["person_id"].to_numpy(),
        "person_household_id": person["household_id"].to_numpy(),
        "person_tax_unit_id": person["tax_unit_id"].to_numpy(),
        "person_spm_unit_id": person["household_id"].to_numpy(),
        "person_family_id": person["tax_unit_id"].to_numpy(),
        "person_marital_unit_id": pd.factorize(
            np.where(dependent, -1 - np.arange(len(rows)), rows)
        )[0]
        + 1,
    }
    facts = {
        "age": person["age"].to_numpy(np.int32),
        # Without the roles, the engine marries a single parent to an adult dependent.
        "is_tax_unit_head": head,
        "is_tax_unit_spouse": spouse,
        "is_tax_unit_dependent": dependent,
        "is_separated": head & (status == "separate").to_numpy()[rows],
        "is_surviving_spouse": head & (status == "surviving_spouse").to_numpy()[rows],
        "claimed_as_dependent_on_another_return": head & tax_unit["is_claimed"].to_numpy()[rows],
        "is_full_time_college_student": dependent & person["age"].isin(STUDENT_AGES).to_numpy(),
        "casualty_loss": head * casualty_floor(tax_unit)[rows],
    }
    if "is_female" in person:
        facts["is_female"] = person["is_female"].to_numpy(bool)
    return pd.DataFrame({name: _int32(values) for name, values in ids.items()} | facts)


def _persons(
    person: pd.DataFrame, members: pd.DataFrame, columns: dict[str, list[str]]
) -> Iterator[pd.DataFrame]:
    for persons, facts in zip(pieces(person), pieces(members), strict=True):
        amounts = {variable: row_sum(persons, names) for variable, names in columns.items()}
        amounts["casualty_loss"] += facts.pop("casualty_loss").to_numpy()
        amounts.setdefault("w2_wages_from_qualified_business", business_w2_wages(persons))
        yield pd.concat([facts, pd.DataFrame(amounts, facts.index)], axis=1)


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
    if household["state_fips"].all():
        table["state_fips"] = household["state_fips"].to_numpy(np.int32)
    return table


def _groups(members: pd.DataFrame, entity: str) -> pd.DataFrame:
    return pd.DataFrame({f"{entity}_id": np.unique(members[f"person_{entity}_id"])})


def _int32(values: Ints) -> Ints:
    return values.astype(np.int32)
