"""Tax-Calculator's input file: one row for each tax unit."""

import gzip
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import csv

from taxfuse.arrays import Flags, Floats, Ints, row_sum
from taxfuse.catalogue import Catalogue
from taxfuse.exports.assumptions import STUDENT_AGES, business_w2_wages, casualty_floor
from taxfuse.exports.columns import SPLIT_BY_FILER, taxcalc_columns
from taxfuse.exports.rows import pieces, unit_rows

TAXCALC_FILE = "taxcalc.csv.gz"
MARS = {"single": 1, "joint": 2, "separate": 3, "head_of_household": 4, "surviving_spouse": 5}
MOST_EITC_CHILDREN = 3


def write_taxcalc(
    tax_unit: pd.DataFrame, person: pd.DataFrame, path: Path, catalogue: Catalogue, year: int
) -> None:
    """Write the gzipped CSV. `RECID` is `tax_unit_id`, and `s006` the plain weight."""
    columns = taxcalc_columns(catalogue)
    units = pd.concat(
        [tax_unit.reset_index(drop=True), _members(tax_unit, person, columns)], axis=1
    )
    with (
        path.open("wb") as file,
        gzip.GzipFile(filename="", mode="wb", compresslevel=1, fileobj=file, mtime=0) as zipped,
    ):
        for piece in pieces(units):
            amounts = {name: _narrowed(sums) for name, sums in _amounts(piece, columns).items()}
            counts = {name: piece[name].to_numpy() for name in _COUNTS}
            options = csv.WriteOptions(
                include_header=zipped.tell() == 0, batch_size=4_096, quoting_header="none"
            )
            csv.write_csv(pa.table(_identity(piece, year) | counts | amounts), zipped, options)


_COUNTS = (
    *("age_head", "age_spouse", "XTOT", "nu18", "n1820", "n21"),
    *("n24", "EIC", "f2441", "nu06", "nu13", "elderly_dependents"),
)


def _members(
    tax_unit: pd.DataFrame, person: pd.DataFrame, columns: dict[str, list[str]]
) -> pd.DataFrame:
    """What each unit takes from its persons: ages, the counts behind credits, spouses' earnings."""
    rows, age = unit_rows(tax_unit, person), person["age"].to_numpy()
    head, spouse, dependent = (
        (person["role"] == role).to_numpy() for role in ("head", "spouse", "dependent")
    )

    def total(amounts: NDArray[Any]) -> Floats:
        return np.bincount(rows, amounts, len(tax_unit))

    def count(among: Flags | Ints) -> Ints:
        return total(among).astype(np.int16)

    counts = {
        "age_head": count(age * head),
        "age_spouse": count(age * spouse),
        "XTOT": count(np.ones(len(person), bool)),
        "nu18": count(age < 18),
        "n1820": count((age >= 18) & (age < 21)),
        "n21": count(age >= 21),
        "n24": count(dependent & (age < 17)),
        "EIC": np.minimum(count(dependent & (age < STUDENT_AGES.stop)), MOST_EITC_CHILDREN),
        "f2441": count(dependent & (age < 13)),
        "nu06": count(dependent & (age < 6)),
        "nu13": count(dependent & (age < 13)),
        "elderly_dependents": count(dependent & (age >= 65)),
    }
    earnings = {
        f"{name}s": total(row_sum(person, columns[name]) * spouse) for name in SPLIT_BY_FILER
    }
    return pd.DataFrame(counts | earnings)


def _identity(units: pd.DataFrame, year: int) -> dict[str, NDArray[Any]]:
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


def _amounts(units: pd.DataFrame, columns: dict[str, list[str]]) -> dict[str, Floats]:
    amounts = {column: row_sum(units, names) for column, names in columns.items()}
    for column in SPLIT_BY_FILER:
        # The head's part is all that is not the spouse's, so dependents' earnings are kept.
        amounts[f"{column}s"] = units[f"{column}s"].to_numpy()
        amounts[f"{column}p"] = amounts[column] - amounts[f"{column}s"]
    del amounts["k1bx14"]  # The only one of the four with no column for the total.
    amounts["g20500"] += casualty_floor(units)
    amounts.setdefault("PT_binc_w2_wages", business_w2_wages(units))
    return amounts


def _narrowed(amounts: Floats) -> Floats | Ints:
    """Whole dollars as integers, which print several times faster; otherwise to the cent."""
    whole = amounts.astype(np.int64)
    return whole if np.array_equal(whole, amounts) else amounts.round(2)
