"""The top tail is there, and no few records stand for too much."""

import numpy as np
import pandas as pd

from taxfuse.arrays import Floats, weighted_sum
from taxfuse.gates.noise import Noise
from taxfuse.gates.result import Finding, gate
from taxfuse.pool.legs import FEWEST_DONORS_SHOWN
from taxfuse.pool.tail import TOP_BAND_FLOOR, TOP_BANDS, band_label, state_excess
from taxfuse.settings import Settings
from taxfuse.stages import Calibration, Frame, Pool

TAIL_TOLERANCE = 0.15
MOST_OF_A_STATE = 0.25
TOP_RECORDS, MOST_OF_AN_ITEM = 100, 0.60
FEWEST_HOLDERS = 2_000
"""Among fewer records, the top 100 are bound to hold much of an item."""


@gate("finalized_export")
def top_tail(finalized_export: Pool, donor_frame: Frame) -> Finding:
    """Returns in each AGI band from $1M up, and AGI above $10M, follow the donor's."""
    units, donors = finalized_export.tax_unit, donor_frame.units
    weights = (units["design_weight"] * units["is_filer"]).to_numpy()
    weights = weights * donors["weight"].sum() / weights.sum()
    noise = Noise(units, weights, donors)
    pooled, given = (_tail_measures(table["agi"].to_numpy()) for table in (units, donors))

    errors, failures = dict[str, float | int | str](), {}
    for name, donor_values in given.items():
        if np.count_nonzero(donor_values) < FEWEST_DONORS_SHOWN:
            continue
        wanted = weighted_sum(donor_values, donors["weight"])
        errors[name] = error = weighted_sum(pooled[name], weights) / wanted - 1
        if not abs(error) <= max(
            TAIL_TOLERANCE, noise.allowance(pooled[name], donor_values) / wanted
        ):
            failures[name] = f"{error:+.0%} from the donor"
    if not errors:
        return Finding("The donor has too few returns above $1M to compare.", applies=False)
    worst = max(abs(float(error)) for error in errors.values())
    return Finding(f"The top tail is within {worst:.1%} of the donor's.", failures, errors)


def _tail_measures(agi: Floats) -> dict[str, Floats]:
    counts = {
        f"returns, {band_label(band.left, band.right)}": 1.0
        * ((agi >= band.left) & (agi < band.right))
        for band in TOP_BANDS
    }
    return counts | {"AGI, $10M and up": agi * (agi >= TOP_BAND_FLOOR)}


@gate("finalized_export")
def concentration(finalized_export: Pool, settings: Settings) -> Finding:
    """No record dominates a state's income above $1M, and no hundred dominate an item."""
    return _concentration(finalized_export, finalized_export.tax_unit["design_weight"], settings)


@gate("calibrated_weights")
def calibrated_concentration(
    finalized_export: Pool, calibrated_weights: Calibration, settings: Settings
) -> Finding:
    """The same limits on concentration, at the final weights."""
    weights = calibrated_weights.weight_of(finalized_export.tax_unit)
    return _concentration(finalized_export, weights, settings)


def _concentration(pool: Pool, weights: pd.Series, settings: Settings) -> Finding:
    items = {}
    for item in settings.catalogue().among(pool.tax_unit.columns):
        mass = np.abs(pool.tax_unit[item.name].to_numpy()) * weights.to_numpy()
        if len(mass := mass[mass > 0]) >= FEWEST_HOLDERS:
            items[item.name] = float(
                np.partition(mass, -TOP_RECORDS)[-TOP_RECORDS:].sum() / mass.sum()
            )
    failures = {
        name: f"{TOP_RECORDS} records hold {share:.0%} of it"
        for name, share in items.items()
        if share > MOST_OF_AN_ITEM
    }
    figures: dict[str, float | int | str] = {"worst item share": max(items.values(), default=0)}
    summary = f"{TOP_RECORDS} records hold at most {figures['worst item share']:.0%} of an item"

    if not pool.survey.has_states:
        summary += "; the limit for states did not apply, since the survey has none."
    elif pool.survey.scope != "national":
        summary += "; the limit for states did not apply to a survey that is not national."
    else:
        states = state_excess(pool.tax_unit, weights)["top_share"].dropna()
        for state, share in states[states > MOST_OF_A_STATE].items():
            failures[str(state)] = f"one record holds {share:.0%} of its income above $1M"
        figures["worst state share"] = worst = float(np.max(states.to_numpy(), initial=0))
        summary += f", and one at most {worst:.0%} of a state's income above $1M."
    return Finding(summary, failures, figures)
