"""The data dictionary: what each column means, and where each channel's values come from."""

from collections.abc import Collection, Mapping

import pandas as pd

from taxfuse.catalogue import Catalogue, Item
from taxfuse.sources.roles import CLAIMANT
from taxfuse.stages import Source

MEASURED = "measured"
IMPUTED = "imputed"
NEVER_ASKED = "zero: never asked"

STRUCTURE = {
    "household_id": "The household's number, counted from 1",
    "tax_unit_id": "The tax unit's number, counted from 1",
    "person_id": "The person's number, counted from 1",
    "source_household_id": "The survey household that this one is, or is a clone of",
    "source_tax_unit_id": "The survey tax unit that this one is, or is a clone of",
    "source_person_id": "The survey person that this one is, or is a clone of",
    "channel": "survey for the survey's own records, puf for their clones",
    "weight": "The household's final weight. Use it over both channels together",
    "design_weight": "The household's weight before calibration",
    "source_weight": "The household's weight before it was split between the channels",
    "size_class": "The class of large returns that a clone was drawn from, or 0 outside the top",
    "state_fips": "The state's FIPS code, or 0 when the survey has no states",
    "filing_status": "single, joint, separate, head_of_household or surviving_spouse",
    "is_filer": "Whether the unit is taken to file a return",
    "is_claimed": "Whether the unit files as someone else's dependent",
    CLAIMANT: "Raw ASEC only: who in the household claims this filer as a dependent, or 0",
    "agi": "Adjusted gross income, computed from the items",
    "role": "head, spouse or dependent",
    "age": "Age in years",
    "is_female": "Sex, when the survey records it",
}


def origins(item: Item, measured: bool, in_donor: bool = True) -> tuple[str, str]:
    """Where an item comes from on the survey channel, and on the PUF channel."""
    drawn = in_donor and item.family is not None
    if measured:
        return MEASURED, IMPUTED if drawn else MEASURED
    return (IMPUTED, IMPUTED) if drawn else (NEVER_ASKED, NEVER_ASKED)


def dictionary(
    columns: Mapping[str, Collection[str]], catalogue: Catalogue, survey: Source, donor: Source
) -> pd.DataFrame:
    """One row for each column of a release. `columns` holds each table's names."""
    rows = []
    for name in dict.fromkeys(name for names in columns.values() for name in names):
        row = {"column": name, "tables": " ".join(t for t in columns if name in columns[t])}
        if name in catalogue:
            row |= _describe(catalogue[name], survey, donor)
        else:
            row["meaning"] = STRUCTURE.get(name, "Copied from the survey's person record")
        rows.append(row)
    return pd.DataFrame(rows)


def _describe(item: Item, survey: Source, donor: Source) -> dict[str, str]:
    on_survey, on_puf = origins(item, item.name in survey.items, item.name in donor.items)
    if host := donor.folded.get(item.name):
        on_survey, on_puf = (
            f"zero: inside {host}" if origin == NEVER_ASKED else origin
            for origin in (on_survey, on_puf)
        )
    return {
        "meaning": item.meaning,
        "sign": "either" if item.signed else "not negative",
        "survey_channel": on_survey,
        "puf_channel": on_puf,
        "policyengine": item.policyengine or "",
        "taxcalc": " ".join(item.taxcalc),
    }
