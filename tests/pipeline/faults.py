"""Faults planted in stored stages."""

import pandas as pd


def halve_survey_wages(out):
    """The parity gate holds that measured amounts never change."""
    path = out / "stages" / "finalized_export" / "tax_unit.parquet"
    units = pd.read_parquet(path)
    units.loc[units["channel"] == "survey", "employment_income"] /= 2
    units.to_parquet(path)
