"""The Survey of Consumer Finances of 2022: a real, weighted, heavy-tailed donor."""

from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.imputer.task import Task
from taxfuse import rank_share

SCF = Path(__file__).parents[3] / "shared" / "data" / "scf" / "scfp2022excel.zip"
DEMOGRAPHICS = ["MARRIED", "KIDS", "AGE", "HHSEX"]
RANKED = ["WAGEINC", "BUSSEFARMINC", "INTDIVINC", "KGINC"]
FAMILIES = [
    RANKED,
    ["SSRETINC", "TRANSFOTHINC", "RETQLIQ"],
    ["HOUSES", "MRTHEL"],
    ["LIQ", "STOCKS", "CCBAL"],
]
TARGETS = [name for family in FAMILIES for name in family]
PREDICTORS = [*DEMOGRAPHICS, "income_rank_share", "has_earnings"]


def read_scf(path: Path = SCF) -> pd.DataFrame:
    """Five rows for each `household`, with a `weight` and the columns named above."""
    table = pd.read_csv(path, usecols=["YY1", "WGT", *DEMOGRAPHICS, *TARGETS])
    return table.rename(columns={"YY1": "household", "WGT": "weight"})


def halves(scf: pd.DataFrame, seed: int) -> Task:
    """Split by household, so that no recipient has a twin among the donors."""
    households = np.random.default_rng(seed).permutation(scf["household"].unique())
    first = scf["household"].isin(households[::2])
    donors, recipients = _with_predictors(scf[first]), _with_predictors(scf[~first])
    return Task(donors, recipients, PREDICTORS, TARGETS, FAMILIES)


def _with_predictors(half: pd.DataFrame) -> pd.DataFrame:
    return half.assign(
        income_rank_share=rank_share(half[RANKED].sum(axis=1), half["weight"]),
        has_earnings=(half["WAGEINC"] != 0) | (half["BUSSEFARMINC"] != 0),
    )
