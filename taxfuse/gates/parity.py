"""Export-mass parity: each item carries the mass of the source that it came from."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from taxfuse.errors import name_some
from taxfuse.gates.comparison import Comparison
from taxfuse.gates.result import Finding, gate
from taxfuse.settings import Settings
from taxfuse.stages import Frame, Pool, filer_clones

ON_CLONES, ON_THE_POOL = 0.10, 0.15
"""Tolerances for legs above $10B."""
LARGEST_PIN = 5
"""Scaling a large leg by more than this does not repair a draw, but hides that it failed."""


@gate("finalized_export")
def parity(
    finalized_export: Pool, recipient_frame: Frame, donor_frame: Frame, settings: Settings
) -> Finding:
    """Imputed legs and nonzero rates follow the donor's, and measured amounts are the survey's."""
    pool, catalogue = finalized_export, settings.catalogue()
    units, donors = pool.tax_unit, donor_frame.units
    damaged = [
        name for name in catalogue.names if name not in units or not np.isfinite(units[name]).all()
    ]
    imputed = catalogue.among(set(pool.donor.items) - set(damaged))
    # Part of the country may differ from the whole by more than its sampling error.
    strict = pool.scope != "partial"
    on_clones, on_both = (ON_CLONES, ON_THE_POOL) if strict else (None, None)
    clones = Comparison(units, units["source_weight"] * filer_clones(units), donors, on_clones)
    whole = Comparison(units, units["design_weight"] * units["is_filer"], donors, on_both)

    faults = [(name, "the column is lost or has missing values") for name in damaged]
    faults += _changed_from_the_survey(units, recipient_frame, damaged).items()
    for item in imputed:
        faults += ((item.name, f"on the clones, {fault}") for fault in clones.faults(item))
        if item.signed and clones.has_flipped(item, allow_for_chance=not strict):
            faults.append((item.name, "its net sign is the opposite of the donor's"))
        if item.name not in pool.survey.items:
            faults += ((item.name, f"on both channels, {fault}") for fault in whole.faults(item))
    failures: dict[str, str] = {}
    for subject, fault in (*faults, *_pinned_too_far(pool, clones)):
        failures[subject] = f"{failures[subject]}; {fault}" if subject in failures else fault

    sizes = pd.Series(clones.errors, dtype=float).abs().sort_values(ascending=False)
    factors = pool.notes["pin_factors"].values()
    figures: dict[str, float | int | str] = {
        "median error": float(sizes.median()),
        "largest pinning factor, or its inverse": max(
            (max(f, 1 / f) for f in factors), default=1.0
        ),
        **{str(name): clones.errors[str(name)] for name in sizes.index[:5]},
    }
    summary = (
        f"{len(sizes)} totals and rates differ from the donor's by a median {sizes.median():.1%}."
    )
    return Finding(summary, failures, figures)


def _pinned_too_far(pool: Pool, clones: Comparison) -> Iterator[tuple[str, str]]:
    for leg, factor in pool.notes["pin_factors"].items():
        name, _, sign = leg.partition(":")
        if (
            pool.scope == "national"
            and (name, sign) in clones.large
            and max(factor, 1 / factor) > LARGEST_PIN
        ):
            yield name, f"its {sign} leg had to be scaled by {factor:.3g}"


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
