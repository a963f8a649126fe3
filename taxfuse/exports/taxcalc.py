"""Tax-Calculator's input file: one row for each tax unit."""

import gzip
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import csv

from taxfuse.arrays import Floats, Ints, row_sum
from taxfuse.catalogue import Catalogue
from taxfuse.exports.assumptions import STUDENT_AGES, business_w2_wages, casualty_floor
from taxfuse.exports.columns import SPLIT_BY_FILER, taxcalc_columns
from taxfuse.exports.rows import pieces, roles
from taxfuse.sources.roles import claims
from taxfuse.stages import unit_rows

TAXCALC_FILE = "taxcalc.csv.gz"
MARS = {"single": 1, "joint": 2, "separate": 3, "head_of_household": 4, "surviving_spouse": 5}
MOST_EITC_CHILDREN = 3

Columns = dict[str, NDArray[Any]]


def write_taxcalc(
    tax_unit: pd.DataFrame, person: pd.DataFrame, path: Path, catalogue: Catalogue, year: int
) -> None:
    """Write the gzipped CSV. `RECID` is `tax_unit_id`, and `s006` the plain weight."""
    columns = taxcalc_columns(catalogue)
    members = _members(tax_unit, person, columns)
    with (
        path.open("wb") as file,
        gzip.GzipFile(filename="", mode="wb", compresslevel=1, fileobj=file, mtime=0) as zipped,
    ):
        for units, their_members in zip(pieces(tax_unit), pieces(members), strict=True):
            figures = {str(name): values.to_numpy() for name, values in their_members.items()}
            figures |= _amounts(units, figures, columns)
            printed = {name: _narrowed(values) for name, values in figures.items()}
            options = csv.WriteOptions(include_header=zipped.tell() == 0, quoting_header="none")
            csv.write_csv(pa.table(_identity(units, year) | printed), zipped, options)


def _identity(units: pd.DataFrame, year: int) -> Columns:
    return {
        "RECID": units["tax_unit_id"].to_numpy(),
        "FLPDYR": np.full(len(units), year),
        "s006": units["weight"].to_numpy(),
        "MARS": units["filing_status"].map(MARS).to_numpy(int),
        "DSI": units["is_claimed"].to_numpy(int),
        "h_seq": units["household_id"].to_numpy(),
        "fips": units["state_fips"].to_numpy(),
        "data_source": (units["channel"] == "puf").to_numpy(int),
    }


def _members(
    tax_unit: pd.DataFrame, person: pd.DataFrame, columns: dict[str, list[str]]
) -> pd.DataFrame:
    """What each unit takes from its persons: ages, the counts behind credits, spouses' earnings."""
    rows, age = unit_rows(tax_unit, person), person["age"].to_numpy()
    head, spouse, _ = roles(person)

    def total(values: NDArray[Any]) -> Floats:
        return np.asarray(np.bincount(rows, values, len(tax_unit)), float)

    ages = {"age_head": total(age * head), "age_spouse": total(age * spouse)}
    whole = ages | _counts(person, rows, len(tax_unit))
    members: Columns = {name: values.astype(np.int16) for name, values in whole.items()}
    for name in SPLIT_BY_FILER:
        members[f"{name}s"] = total(row_sum(person, columns[name]) * spouse).round(2)
    return pd.DataFrame(members, copy=False)


def _counts(person: pd.DataFrame, rows: Ints, units: int) -> Columns:
    """Everyone counts on one return. For a dependent who files, that is the claimant's."""
    claimed, claimants = claims(person, "source_person_id", "household_id")
    age, dependent = person["age"].to_numpy(), (person["role"] == "dependent").to_numpy(copy=True)
    counted_on = rows.copy()
    counted_on[claimed], dependent[claimed] = rows[claimants], True
    counted = {
        "XTOT": np.ones(len(person), bool),
        "nu18": age < 18,
        "n1820": (age >= 18) & (age < 21),
        "n21": age >= 21,
        "n24": dependent & (age < 17),
        "EIC": dependent & (age < STUDENT_AGES.stop),
        "f2441": dependent & (age < 13),
        "nu06": dependent & (age < 6),
        "nu13": dependent & (age < 13),
        "elderly_dependents": dependent & (age >= 65),
    }
    counts = {name: np.bincount(counted_on[who], minlength=units) for name, who in counted.items()}
    return counts | {"EIC": np.minimum(counts["EIC"], MOST_EITC_CHILDREN)}


def _amounts(units: pd.DataFrame, members: Columns, columns: dict[str, list[str]]) -> Columns:
    amounts = {column: row_sum(units, names).round(2) for column, names in columns.items()}
    for column in SPLIT_BY_FILER:
        # The head's part is all that is not the spouse's, so dependents' earnings are kept.
        amounts[f"{column}p"] = (amounts[column] - members[f"{column}s"]).round(2)
    del amounts["k1bx14"]  # The only one of the four with no column for the total.
    amounts["g20500"] = amounts["g20500"] + casualty_floor(units)
    return {"PT_binc_w2_wages": business_w2_wages(units)} | amounts


def _narrowed(values: NDArray[Any]) -> Floats | Ints:
    """Whole numbers as integers, which print several times faster."""
    whole = values.astype(np.int64)
    return whole if np.array_equal(whole, values) else values
