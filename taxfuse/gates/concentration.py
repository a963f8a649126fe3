"""No few records stand for too much."""

import numpy as np
import pandas as pd

from taxfuse.gates.result import Finding, gate
from taxfuse.pool.tail import state_excess
from taxfuse.stages import Calibration, Frame, Pool

MOST_OF_A_STATE = 0.25
TOP_RECORDS, MOST_OF_AN_ITEM = 100, 0.60
MOST_IN_A_TRIAL = 0.85
BEYOND_THE_DONOR = 0.15
"""An item may pass its limit only as far as this above the share of the donor's top records."""
FEWEST_HOLDERS = 1_000
"""Among fewer records of ordinary weight, the top 100 are bound to hold much of an item."""


@gate("finalized_export")
def concentration(finalized_export: Pool, donor_frame: Frame) -> Finding:
    """No record dominates a state's income above $1M, and no hundred dominate an item."""
    return _judge(finalized_export, finalized_export.tax_unit["design_weight"], donor_frame)


@gate("calibrated_weights")
def calibrated_concentration(
    finalized_export: Pool, calibrated_weights: Calibration, donor_frame: Frame
) -> Finding:
    """The same limits on concentration, at the final weights."""
    weights = calibrated_weights.weight_of(finalized_export.tax_unit)
    return _judge(finalized_export, weights, donor_frame)


def _judge(pool: Pool, weights: pd.Series, donor: Frame) -> Finding:
    units, failures, worst_item = pool.tax_unit, {}, 0.0
    limit = MOST_OF_AN_ITEM if pool.scope == "national" else MOST_IN_A_TRIAL
    ordinary = ((units["size_class"] == 0) & (weights > 0)).to_numpy()
    for name in units.columns.intersection(donor.source.items):
        if np.count_nonzero(units[name].to_numpy()[ordinary]) >= FEWEST_HOLDERS:
            share = _top_share(units[name], weights)
            worst_item = max(worst_item, share)
            in_donor = _top_share(donor.units[name], donor.units["weight"])
            if share > max(limit, in_donor + BEYOND_THE_DONOR):
                failures[name] = f"{TOP_RECORDS} records hold {share:.0%} of it"
    figures: dict[str, float | int | str] = {"worst item share": worst_item}
    summary = f"{TOP_RECORDS} records hold at most {worst_item:.0%} of an item"

    if not pool.survey.has_states:
        summary += "; the limit for states did not apply, since the survey has none."
    elif pool.scope != "national":
        summary += "; the limit for states did not apply to a build that is not national."
    else:
        states = state_excess(units, weights)["top_share"].dropna()
        for state, share in states[states > MOST_OF_A_STATE].items():
            failures[str(state)] = f"one record holds {share:.0%} of its income above $1M"
        figures["worst state share"] = worst = float(np.max(states.to_numpy(), initial=0))
        summary += f", and one at most {worst:.0%} of a state's income above $1M."
    return Finding(summary, failures, figures)


def _top_share(amounts: pd.Series, weights: pd.Series) -> float:
    mass = np.abs(amounts.to_numpy()) * weights.to_numpy()
    held = np.sort(mass[mass > 0])
    return float(held[-TOP_RECORDS:].sum() / held.sum()) if len(held) else 0.0
