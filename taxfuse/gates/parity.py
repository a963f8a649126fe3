"""Export-mass parity: each item carries the mass of the source that it came from."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from taxfuse.arrays import Floats, leg, weighted_sum
from taxfuse.catalogue import Item
from taxfuse.errors import name_some
from taxfuse.gates.noise import Noise
from taxfuse.gates.result import Finding, gate
from taxfuse.pool.legs import FEWEST_DONORS_SHOWN, clone_weights
from taxfuse.settings import Settings
from taxfuse.stages import Frame, Pool

TOLERANCE = 0.25
LARGE_LEG, LARGE_LEG_TOLERANCE = 10e9, 0.10
SURE_DRAWS = 15
"""With this many draws expected, getting none is not chance."""


@gate("finalized_export")
def parity(
    finalized_export: Pool, recipient_frame: Frame, donor_frame: Frame, settings: Settings
) -> Finding:
    """Clones' legs and nonzero rates follow the donor's, and measured amounts are the survey's."""
    units, donors, catalogue = finalized_export.tax_unit, donor_frame.units, settings.catalogue()
    damaged = [
        name for name in catalogue.names if name not in units or not np.isfinite(units[name]).all()
    ]
    failures = dict.fromkeys(damaged, "the column is lost or has missing values")
    failures |= _changed_from_the_survey(units, recipient_frame, damaged)

    all_weights = clone_weights(units, donors)
    clones = np.flatnonzero(all_weights)
    weights = all_weights[clones]
    noise = Noise(units[["size_class", "source_tax_unit_id"]].iloc[clones], weights, donors)
    # Part of the country may differ from the whole by more than its sampling error.
    large_leg = np.inf if finalized_export.scope == "partial" else LARGE_LEG
    errors = {}
    for item in catalogue.among(set(donor_frame.source.items) - set(damaged)):
        drawn, given = units[item.name].to_numpy()[clones], donors[item.name].to_numpy()
        faults = list(_shape_faults(item, drawn, given, weights, donors["weight"], noise))
        for measure, values, donor_values in _measures(drawn, given):
            total, wanted = (
                weighted_sum(values, weights),
                weighted_sum(donor_values, donors["weight"]),
            )
            is_large = measure != "nonzero rate" and abs(wanted) > large_leg
            allowed = abs(wanted) * (LARGE_LEG_TOLERANCE if is_large else TOLERANCE)
            shown = np.count_nonzero(donor_values) >= FEWEST_DONORS_SHOWN
            if shown:
                errors[f"{item.name}: {measure}"] = total / wanted - 1
            if abs(total - wanted) > allowed and abs(total - wanted) > noise.allowance(
                values, donor_values
            ):
                by = f" by {total / wanted - 1:+.0%}" if shown else ""
                faults.append(f"its {measure} differs from the donor's{by}")
        if faults:
            failures[item.name] = "; ".join([*filter(None, [failures.get(item.name)]), *faults])

    sizes = pd.Series(errors, dtype=float).abs().sort_values(ascending=False)
    summary = (
        f"{len(errors)} totals and rates differ from the donor's by a median {sizes.median():.1%}."
    )
    worst = {str(name): errors[str(name)] for name in sizes.index[:5]}
    return Finding(summary, failures, {"median error": float(sizes.median()), **worst})


def _measures(drawn: Floats, given: Floats) -> Iterator[tuple[str, Floats, Floats]]:
    yield "positive total", leg(drawn, "positive"), leg(given, "positive")
    yield "negative total", leg(drawn, "negative"), leg(given, "negative")
    yield "nonzero rate", (drawn != 0).astype(float), (given != 0).astype(float)


def _shape_faults(
    item: Item,
    drawn: Floats,
    given: Floats,
    weights: Floats,
    donor_weights: pd.Series,
    noise: Noise,
) -> Iterator[str]:
    if np.ptp(drawn) == 0 and np.ptp(given) > 0 and noise.expected_draws(given) >= SURE_DRAWS:
        yield "it is constant on the clones"
    if item.signed:
        net, wanted = weighted_sum(drawn, weights), weighted_sum(given, donor_weights)
        if net * wanted < 0 and abs(net - wanted) > noise.allowance(drawn, given):
            yield "its net sign is the opposite of the donor's"


def _changed_from_the_survey(
    units: pd.DataFrame, survey: Frame, damaged: list[str]
) -> dict[str, str]:
    kept = np.flatnonzero(units["channel"] == "survey")
    ids, source_ids = units["source_tax_unit_id"].to_numpy()[kept], survey.units["tax_unit_id"]
    if not np.array_equal(np.sort(ids), np.sort(source_ids)):
        return {"survey channel": "it does not hold each of the survey's units exactly once"}
    source_rows = pd.Index(source_ids).get_indexer(pd.Index(ids))
    measured = {name: name for name in survey.source.items if name not in damaged}
    failures = {}
    for column, source_column in (measured | {"source_weight": "weight"}).items():
        changed = (
            units[column].to_numpy()[kept] != survey.units[source_column].to_numpy()[source_rows]
        )
        if changed.any():
            failures[column] = f"it differs from the survey in its units {name_some(ids[changed])}"
    return failures
