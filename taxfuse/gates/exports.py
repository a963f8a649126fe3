"""The engines' files against the tables that they were written from."""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from math import isclose
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv, parquet

from taxfuse.arrays import Floats, row_sum
from taxfuse.catalogue import Catalogue
from taxfuse.exports import POLICYENGINE_FILE, TAXCALC_FILE
from taxfuse.exports.assumptions import casualty_floor
from taxfuse.exports.columns import SPLIT_BY_FILER, policyengine_columns, taxcalc_columns
from taxfuse.exports.rows import ROWS_AT_A_TIME, roles
from taxfuse.exports.taxcalc import MARS
from taxfuse.gates.result import Finding, gate
from taxfuse.settings import Settings
from taxfuse.sources.roles import ROLE_FLAGS

TOLERANCE = 1e-9


class Legs:
    """Weighted totals by column and sign, added up a piece at a time."""

    def __init__(self) -> None:
        self.totals: dict[tuple[str, str], float] = defaultdict(float)

    def add(self, columns: Mapping[str, Any] | pd.DataFrame | pd.Series, weights: Any) -> None:
        weights = np.asarray(weights, float)
        for name, values in columns.items():
            amounts = np.asarray(values, float)
            rows = np.flatnonzero(amounts != 0)  # Most are zero. A blank is not, and spoils both.
            weighted = amounts[rows] * weights[rows]
            self.totals[str(name), "positive"] += np.maximum(weighted, 0).sum()
            self.totals[str(name), "negative"] += np.minimum(weighted, 0).sum()


@gate("release")
def export_parity(folder: Path, settings: Settings) -> Finding:
    """Each engine's file, read back at its own weights, has the legs of the release's tables."""
    with ThreadPoolExecutor(2) as threads:
        readings = {
            TAXCALC_FILE: threads.submit(_taxcalc_legs, folder / TAXCALC_FILE),
            POLICYENGINE_FILE: threads.submit(_policyengine_legs, folder / POLICYENGINE_FILE),
        }
        intended = _table_legs(folder, settings.catalogue())
    failures: dict[str, str] = {}
    for file, reading in readings.items():
        try:
            failures |= _differences(file, intended[file], reading.result())
        except (OSError, EOFError, zlib.error, LookupError, RuntimeError, ValueError) as error:
            # The libraries' messages may quote a cell.
            failures[file] = f"cannot be read back ({type(error).__name__})"
    compared = sum(len(legs.totals) for legs in intended.values())
    verdict = f"{len(failures)} columns or files differ" if failures else "all agree"
    return Finding(
        f"Of {compared} legs in the engines' files and the release's tables, {verdict}.",
        failures,
        {"legs_compared": compared},
    )


def _differences(file: str, intended: Legs, found: Legs) -> dict[str, str]:
    failures = {}
    for (column, sign), total in intended.totals.items():
        if (column, sign) not in found.totals:
            failures[f"{file} {column}"] = "is missing"
        elif not isclose(found.totals[column, sign], total, rel_tol=TOLERANCE, abs_tol=1e-3):
            failures[f"{file} {column}"] = f"has a {sign} leg that is not the tables'"
    return failures


def _table_legs(folder: Path, catalogue: Catalogue) -> dict[str, Legs]:
    """What each file should hold, worked out from the Parquet tables."""
    taxcalc, policyengine = Legs(), Legs()
    columns = taxcalc_columns(catalogue)
    for units in _batches(folder / "tax_unit.parquet"):
        weights, floor = units["weight"], casualty_floor(units)
        amounts = {column: sums.round(2) for column, sums in _sums(units, columns).items()}
        taxcalc.add(amounts | {"g20500": amounts["g20500"] + floor}, weights)
        taxcalc.add({f"{name}p + {name}s": amounts[name] for name in SPLIT_BY_FILER}, weights)
        taxcalc.add({"MARS": units["filing_status"].map(MARS), "DSI": units["is_claimed"]}, weights)
        policyengine.add(_sums(units, policyengine_columns(catalogue, "tax_unit")), weights)
        policyengine.add({"casualty_loss": floor}, weights)
    for persons in _batches(folder / "person.parquet"):
        weights, age = persons["weight"], persons["age"].to_numpy()
        head, spouse, _ = flags = roles(persons)
        spouses = {f"{name}s": row_sum(persons, columns[name]).round(2) for name in SPLIT_BY_FILER}
        taxcalc.add(spouses | {"age_spouse": age}, weights * spouse)
        taxcalc.add({"XTOT": np.ones(len(age)), "age_head": age * head}, weights)
        policyengine.add(_sums(persons, policyengine_columns(catalogue, "person")), weights)
        policyengine.add(
            {"age": age, **dict(zip(ROLE_FLAGS.values(), flags, strict=True))}, weights
        )
    return {TAXCALC_FILE: taxcalc, POLICYENGINE_FILE: policyengine}


def _sums(table: pd.DataFrame, columns: dict[str, list[str]]) -> dict[str, Floats]:
    return {column: row_sum(table, names) for column, names in columns.items()}


def _batches(path: Path) -> Iterator[pd.DataFrame]:
    with parquet.ParquetFile(path, pre_buffer=False, buffer_size=1 << 16) as file:
        for batch in file.iter_batches(ROWS_AT_A_TIME, use_threads=False):
            yield batch.to_pandas(split_blocks=True, use_threads=False)


def _taxcalc_legs(path: Path) -> Legs:
    legs = Legs()
    # A column that starts with whole dollars may hold cents further down.
    floats = dict.fromkeys(pd.read_csv(path, nrows=0), pa.float64())
    with csv.open_csv(path, convert_options=csv.ConvertOptions(column_types=floats)) as batches:
        for batch in batches:
            units = {name: np.asarray(batch[name]) for name in floats}
            both = {
                f"{name}p + {name}s": units[f"{name}p"] + units[f"{name}s"]
                for name in SPLIT_BY_FILER
            }
            legs.add(units | both | {"k1bx14": both["k1bx14p + k1bx14s"]}, units["s006"])
    return legs


def _policyengine_legs(path: Path) -> Legs:
    """Weights reach persons and tax units as they do in the engine: through the links."""
    legs = Legs()
    with pd.HDFStore(path, "r") as store:
        household_weights = store["household"].set_index("household_id")["household_weight"]
        units = store["tax_unit"]
        unit_weights = pd.Series(np.nan, units["tax_unit_id"])
        for persons in store.select("person", chunksize=ROWS_AT_A_TIME):
            weights = household_weights.loc[persons["person_household_id"]].to_numpy()
            unit_weights.loc[persons["person_tax_unit_id"].to_numpy()] = weights
            legs.add(persons, weights)
    legs.add(units, unit_weights)
    return legs
