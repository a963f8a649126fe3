"""Turn the IRS's files into the tidy table."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from taxfuse.errors import InputError, name_some
from taxfuse.soi.published import figures, is_total
from taxfuse.soi.state_table import read_state_table
from taxfuse.soi.workbook import read_workbook

_SERIES_KEY = ["year", "table", "state", "filing_status", "series", "sign"]
ROUNDING_IN_RETURNS = 100  # ten bands of Historic Table 2, each rounded to the nearest ten


def read_soi(path: Path) -> pd.DataFrame:
    """Tidy a Publication 1304 workbook or a Historic Table 2 file."""
    tidy = read_workbook(path) if path.suffix.lower().startswith(".xls") else read_state_table(path)
    _check_bands_add_up(tidy, path)
    return tidy


def figures_with(paths: Iterable[Path]) -> pd.DataFrame:
    """The shipped figures, with each file's table and year added or put in place of its own."""
    tidy = figures()
    for path in paths:
        new = read_soi(Path(path))
        replaced = (tidy["year"] == new["year"].iloc[0]) & (tidy["table"] == new["table"].iloc[0])
        tidy = pd.concat([tidy[~replaced], new], ignore_index=True)
    return tidy


def write_figures(paths: Iterable[Path], out: Path) -> pd.DataFrame:
    """Write the shipped figures and those of `paths` as CSV, gzipped if `out` ends in .gz."""
    tidy = figures_with(paths).sort_values([*_SERIES_KEY, "agi_low", "agi_high"])
    # With no timestamp in the archive, the same figures give the same bytes.
    gzipped = {"method": "gzip", "mtime": 0} if out.suffix == ".gz" else None
    tidy.to_csv(out, index=False, float_format="%.0f", compression=gzipped)
    return tidy


def _check_bands_add_up(tidy: pd.DataFrame, path: Path) -> None:
    totals = tidy[is_total(tidy)].set_index(_SERIES_KEY)["returns"]
    summed = tidy[~is_total(tidy)].groupby(_SERIES_KEY)["returns"].sum()
    gaps = (totals - summed).abs()
    wrong = gaps[gaps > ROUNDING_IN_RETURNS].reset_index()
    if len(wrong):
        named = name_some(wrong["series"] + " in " + wrong["state"])
        raise InputError(f"{path}: the bands' returns do not add up to the total for {named}.")
