"""Measures of the top tail, shared by its gates and the evidence."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from taxfuse.soi import STATE_BY_FIPS

MILLION = 1e6
TOP_BAND_FLOOR = 10 * MILLION
TOP_BAND_EDGES = (MILLION, 1.5 * MILLION, 2 * MILLION, 5 * MILLION, TOP_BAND_FLOOR, np.inf)


def band_label(low: float, high: float) -> str:
    if low == -np.inf:
        return "No AGI"
    return f"{_dollars(low)} and up" if high == np.inf else f"{_dollars(low)} to {_dollars(high)}"


def _dollars(amount: float) -> str:
    if amount >= MILLION:
        return f"${amount / MILLION:g}M"
    return f"${amount / 1e3:g}K" if amount >= 1e3 else f"${amount:g}"


def state_excess(units: pd.DataFrame, weights: ArrayLike) -> pd.DataFrame:
    """By state: AGI in excess of $1M a return, and the share of it that one record holds."""
    excess = (units["agi"] - MILLION).clip(lower=0) * np.asarray(weights)
    states = excess.groupby(units["state_fips"]).agg(["sum", "max"]).drop(index=0, errors="ignore")
    table = pd.DataFrame({"excess": states["sum"], "top_share": states["max"] / states["sum"]})
    return table.rename(index=STATE_BY_FIPS).rename_axis("state")
