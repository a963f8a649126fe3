"""The data that passes between stages. Each is a dataclass of tables and plain values."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd

from taxfuse.arrays import Flags, Ints

FILING_STATUS = pd.CategoricalDtype(
    ["single", "joint", "separate", "head_of_household", "surviving_spouse"]
)
ROLE = pd.CategoricalDtype(["head", "spouse", "dependent"])
CHANNEL = pd.CategoricalDtype(["survey", "puf"])

RANK = "income_rank_share"
PREDICTORS = (
    "filing_status_code",
    "unit_size",
    "head_age",
    "spouse_age",
    "head_is_female",
    "dependent_count",
    RANK,
    "has_earnings",
)
OTHER_COLUMNS = {
    *PREDICTORS,
    *("weight", "design_weight", "source_weight", "channel", "size_class", "held_out", "row"),
    *("filing_status", "is_filer", "is_claimed", "filer_group", "agi", "state_fips"),
    *("role", "age", "is_female"),
}
"""Names that no item may take."""

Notes = dict[str, Any]
"""What a stage did, as JSON for the manifest: rules, counts and factors, never donor amounts."""

Scope = Literal["national", "sample", "partial"]


@dataclass(frozen=True)
class Source:
    """Where a survey or a donor came from, and what it can be trusted for."""

    name: str
    year: int
    """The tax year of its amounts and weights."""
    items: list[str]
    """The catalogue items that it records. It has no column for the others."""
    files: dict[str, str] = field(default_factory=dict)
    """SHA-256 by file name."""
    synthetic: bool = False
    records_sex: bool = True
    has_states: bool = False
    scope: Scope = "national"
    """A sample's weights are scaled up to the nation; a partial file covers only some of it."""
    folded: dict[str, str] = field(default_factory=dict)
    """Items recorded only inside another, such as S corporations inside partnerships."""
    notes: Notes = field(default_factory=dict)

    @property
    def covers_nation(self) -> bool:
        return self.scope != "partial"


def scope_of(survey: Source, donor: Source) -> Scope:
    """How much of the nation a build stands for: no more than either of its sources."""
    return survey.scope if donor.covers_nation else "partial"


def unit_rows(units: pd.DataFrame, persons: pd.DataFrame) -> Ints:
    """For each person, the position of their unit in `units`."""
    ids = pd.Index(units["tax_unit_id"])
    return np.asarray(ids.get_indexer(pd.Index(persons["tax_unit_id"])))


@dataclass(frozen=True)
class Population:
    """`survey_persons` and `puf_arrays`.

    units: `tax_unit_id`, `household_id`, `weight` (one for each household), `filing_status`,
        `is_claimed` (files as someone else's dependent), `state_fips` if it has states, and a
        total for each of the source's items.
    persons: `person_id`, `tax_unit_id`, `role`, `age`, and `is_female` if it records sex. A
        survey adds each person's amount of the items that it asks person by person, and any
        further columns, such as keys to its own records, which pass through to the release.
    """

    units: pd.DataFrame
    persons: pd.DataFrame
    source: Source

    def unit_rows(self) -> Ints:
        return unit_rows(self.units, self.persons)


@dataclass(frozen=True)
class Frame:
    """`donor_frame` and `recipient_frame`: the source's units with `agi` and the predictors.

    Donors add `size_class` and `held_out`. Recipients add `is_filer`, and only filers are ranked.
    """

    units: pd.DataFrame
    predictors: list[str]
    source: Source
    notes: Notes = field(default_factory=dict)


@dataclass(frozen=True)
class Draws:
    """`clone_predictions`: each unit of each copy of each household, with its raw draws."""

    units: pd.DataFrame
    notes: Notes


def filer_clones(units: pd.DataFrame) -> Flags:
    """The pooled units whose tax detail all comes from the donor."""
    return np.asarray(units["is_filer"] & (units["channel"] == "puf"))


@dataclass(frozen=True)
class Pool:
    """`finalized_export`. Ids count from 1 in row order, and a household's rows are adjacent.

    household: `household_id`, `source_household_id`, `channel`, `design_weight`, `state_fips`.
    tax_unit: those but `source_household_id`, with `tax_unit_id`, `source_tax_unit_id`,
        `source_weight` (before the split between channels), `size_class` (0 outside the top
        tail), `filing_status`, `is_filer`, `is_claimed`, `agi` and a total for every item.
    person: `person_id`, `tax_unit_id`, `household_id`, `source_person_id`, the survey's other
        person columns, and every item of person grain.

    `state_fips` is 0 when the survey has no states. The release adds `weight` to each table.
    """

    household: pd.DataFrame
    tax_unit: pd.DataFrame
    person: pd.DataFrame
    survey: Source
    donor: Source
    notes: Notes

    @property
    def scope(self) -> Scope:
        return scope_of(self.survey, self.donor)


@dataclass(frozen=True)
class Targets:
    """`soi_targets`: one row for each total that the weights should meet."""

    table: pd.DataFrame
    notes: Notes


@dataclass(frozen=True)
class Calibration:
    """`calibrated_weights`.

    weights: `household_id` and `weight`, in the order of the pool's households.
    targets: each target, with its estimate before and after.
    left_out: the cells that were dropped or merged, and why.
    """

    weights: pd.DataFrame
    targets: pd.DataFrame
    left_out: pd.DataFrame
    notes: Notes

    def weight_of(self, table: pd.DataFrame) -> pd.Series:
        """The final weight of each row of any of the pool's tables."""
        weights = self.weights["weight"].to_numpy()[table["household_id"].to_numpy() - 1]
        return pd.Series(weights, table.index, name="weight")


@dataclass(frozen=True)
class Evidence:
    """`evidence`: aggregates of the whole pool at its own weights. Donor legs of few rows are null.

    headline: `figure`, `unit`, `pool`, `calibrated`, `reference`, `reference_source`.
    bands: `band`, `agi_low`, `agi_high`, and `<file>_returns` and `<file>_agi` for `soi`, `donor`,
        `survey`, `pool` and `calibrated`.
    legs: `item`, `sign`, `measured`, `donor`; `raw` and `final` on the PUF channel at source
        weights; `pool` and `calibrated` on both channels.
    wages: `percentile`, `survey`, `clone`.
    states: `state`, and `<file>_excess` (AGI above $1M a return) and `<file>_top_share` for `pool`
        and `calibrated`, with `target_excess` in years that SOI has published.
    """

    headline: pd.DataFrame
    bands: pd.DataFrame
    legs: pd.DataFrame
    wages: pd.DataFrame
    states: pd.DataFrame


@dataclass(frozen=True)
class GateResult:
    """A gate's finding, after waivers."""

    name: str
    status: Literal["passed", "failed", "waived", "not applicable"]
    summary: str
    figures: dict[str, float | int | str]
    failures: dict[str, str]
    waived: dict[str, str]
    """The written reason for each accepted failure."""

    @property
    def passed(self) -> bool:
        return self.status != "failed"
