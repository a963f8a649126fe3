"""Which of the user's tables is which, and the survey year of each."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from taxfuse.errors import InputError
from taxfuse.tables import TableFile, columns_among, refuse_rows

Kind = Literal["person", "household", "unused"]

FIRST_SURVEY_YEAR = 2019
# In this order, because a person file may have had household or family columns joined to it.
_SIGNS: dict[Kind, tuple[str, list[str]]] = {
    "person": ("pppub", ["PH_SEQ", "A_LINENO", "MARSUPWT", "WSAL_VAL"]),
    "household": ("hhpub", ["HSUP_WGT", "GESTFIPS"]),
    "unused": ("ffpub", ["FH_SEQ", "PWWGT0"]),  # families and replicate weights
}
_CENSUS_NAME = re.compile(r"(?:pp|hh|asec)pub(?:20)?(\d\d)(?!\d)", re.IGNORECASE)
DATE_COLUMNS = {"YYYYMM": 100, "H_YEAR": 1}
"""Each holds the survey year, times this."""

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Part:
    """The rows of one file for one survey year, which is None if the file does not say."""

    file: TableFile
    rows: pd.DataFrame
    survey_year: int | None


def kind_of(table: TableFile) -> Kind | None:
    telltale = [column for _, columns in _SIGNS.values() for column in columns]
    present = columns_among(table, telltale)
    for kind, (prefix, columns) in _SIGNS.items():
        # PH_SEQ or A_LINENO alone could belong to any table keyed to the survey.
        enough = 2 if kind == "person" else 1
        if len(set(columns).intersection(present)) >= enough or table.name.startswith(prefix):
            return kind
    return None


def recognises(table: TableFile) -> bool:
    return kind_of(table) is not None


def split_by_year(file: TableFile, rows: pd.DataFrame) -> Iterator[Part]:
    """A file of several years is split by its date column. Otherwise a Census name decides."""
    column = next((name for name in DATE_COLUMNS if name in rows), None)
    named = _CENSUS_NAME.search(file.name) or _CENSUS_NAME.search(file.path.name)
    named_year = 2000 + int(named[1]) if named else None
    if column is None:
        yield Part(file, rows, named_year)
        return
    years = (rows[column] // DATE_COLUMNS[column]).astype(int)
    refuse_rows(file, column, rows.index, ~years.between(1990, 2099), "is not a survey date")
    if years.nunique() > 1:
        for year in sorted(years.unique()):
            yield Part(file, rows[years == year], int(year))
        return
    year = int(years.iloc[0])
    if named_year not in (None, year):
        logger.warning(
            "%s is read as the %s ASEC, though %s says %s.", file, named_year, column, year
        )
    yield Part(file, rows, named_year or year)


def pair_by_year(
    persons: list[Part], households: list[Part], income_year: int | None
) -> dict[int, tuple[Part, Part | None]]:
    """Each survey year's person file and household file, earliest first."""
    known = {part.survey_year for part in (*persons, *households)} - {None}
    if income_year is not None:
        if known - {income_year + 1}:
            raise InputError(
                f"survey_year is {income_year}, but the survey's files name another income year."
                " Leave it out."
            )
        known = {income_year + 1}
    only_year = known.pop() if len(known) == 1 else None
    people, homes = _by_year(persons, only_year), _by_year(households, only_year)
    for year in homes.keys() - people.keys():
        raise InputError(f"{homes[year].file} has no person file for the {year} ASEC with it.")
    return {year: (people[year], homes.get(year)) for year in sorted(people)}


def _by_year(parts: list[Part], otherwise: int | None) -> dict[int, Part]:
    by_year: dict[int, Part] = {}
    for part in parts:
        year = part.survey_year or otherwise
        if year is None:
            raise InputError(
                f"{part.file} does not say its year. Keep its column YYYYMM or H_YEAR, or its"
                " Census name (pppub24.csv holds 2023 income), or set survey_year to the income"
                " year."
            )
        if year < FIRST_SURVEY_YEAR:
            raise InputError(f"{part.file} is the {year} ASEC. Use {FIRST_SURVEY_YEAR} or later.")
        if year in by_year:
            raise InputError(f"{by_year[year].file} and {part.file} both hold the {year} ASEC.")
        by_year[year] = part
    return by_year
