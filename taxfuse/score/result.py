"""A score, as a printed table, CSV or JSON."""

import json
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from rich import box
from rich.table import Table
from rich.text import Text

from taxfuse.release import write_csv

ALL = "All"

# Figure: heading, unit and decimals.
_PRINTED = {
    "tax_units": ("Tax units\n(millions)", 1e6, 2),
    "income_tax": ("Income tax\n($B)", 1e9, 1),
    "payroll_tax": ("Payroll tax\n($B)", 1e9, 1),
    "change": ("Change\n($B)", 1e9, 1),
    "average_change": ("Average\nchange ($)", 1, 0),
}


@dataclass(frozen=True)
class Score:
    year: int
    synthetic: bool
    reform: str | None
    reform_is_in_force: bool
    """Whether the reform changes any parameter in `year`."""
    replicates: int
    figures: pd.DataFrame
    """Dollars and counts for each AGI group and for `All`. `change` is both taxes' change."""
    uncertainty: pd.DataFrame | None
    """Each figure's standard deviation across the replicates, if there are two or more."""

    @property
    def notes(self) -> list[str]:
        """What a reader must know before quoting the figures."""
        notes = []
        if self.synthetic:
            notes.append("Built from synthetic data: a demonstration, not an estimate.")
        if self.reform is not None:
            notes.append(
                "The change is in income and payroll tax, with no change in behaviour."
                if self.reform_is_in_force
                else f"The reform changes no parameter in {self.year}, the release's year."
            )
        if self.uncertainty is not None:
            notes.append(
                "Imputation uncertainty (±) is one standard deviation across"
                f" {self.replicates} replicates."
            )
        return notes

    def table(self) -> Table:
        """For `rich` to print."""
        title = f"Federal taxes in {self.year}" + (f": {self.reform}" if self.reform else "")
        table = Table(
            "AGI",
            title=Text(title),
            caption=Text("\n".join(self.notes)),
            box=box.SIMPLE_HEAD,
            pad_edge=False,
            collapse_padding=True,
        )
        shown = [figure for figure in _PRINTED if figure in self.figures]
        for figure in shown:
            table.add_column(_PRINTED[figure][0], justify="right")
        for group in self.figures.index:
            cells = (self._cell(group, figure) for figure in shown)
            table.add_row(group, *cells, style="bold" if group == ALL else None)
        return table

    def write_csv(self, path: Path) -> None:
        about = {"year": self.year, "reform": self.reform, "synthetic": self.synthetic}
        write_csv(self._rows().reset_index().assign(**about), path)

    def to_json(self) -> str:
        groups = json.loads(self._rows().reset_index().to_json(orient="records"))
        about = {
            "year": self.year,
            "reform": self.reform,
            "synthetic": self.synthetic,
            "replicates": self.replicates,
            "notes": self.notes,
        }
        return json.dumps(about | {"total": groups[-1], "groups": groups[:-1]}, indent=1)

    def _rows(self) -> pd.DataFrame:
        spread = [] if self.uncertainty is None else [self.uncertainty.add_suffix("_sd")]
        return pd.concat([self.figures, *spread], axis=1).round(2)

    def _cell(self, group: str, figure: str) -> str:
        _, unit, decimals = _PRINTED[figure]
        known = (
            table[figure][group] for table in (self.figures, self.uncertainty) if table is not None
        )
        return "\n± ".join(f"{value / unit:z,.{decimals}f}" for value in known if pd.notna(value))
