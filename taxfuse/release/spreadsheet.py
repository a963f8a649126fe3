"""CSV files that people open in a spreadsheet."""

from pathlib import Path

import pandas as pd

_FORMULA_STARTS = ("=", "+", "-", "@")


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Write a table for people. Text that a spreadsheet would run gets a leading apostrophe."""
    cells = table.astype(object).map(_as_text).where(table.notna())
    cells.rename(columns=_as_text).to_csv(path, index=False, lineterminator="\r\n")


def _as_text(cell: object) -> object:
    runs = isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS)
    return f"'{cell}" if runs else cell
