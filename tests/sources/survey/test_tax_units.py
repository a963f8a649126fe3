import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from taxfuse.catalogue import CATALOGUE
from taxfuse.sources.survey.asec.roster import roster_of
from taxfuse.sources.survey.asec.tax_units import build_tax_units
from tests.sources.survey.raw import child, household, married

STUDENT = {"A_ENRLW": 1, "A_FTPT": 1}


def units_of(records):
    roster = roster_of(records, "test")
    amounts = roster.records[["WSAL_VAL", "SEMP_VAL", "TRDINT_VAL"]].set_axis(
        ["employment_income", "self_employment_income", "taxable_interest_income"], axis=1
    )
    units = build_tax_units(roster, amounts.astype(float), CATALOGUE, 2023)
    return roster.records.reset_index(drop=True).assign(
        head=units.head, role=units.role, status=units.filing_status, claimed=units.is_claimed
    )


def described(*people):
    """A head's filing status, or another person's role and the line of their head."""
    return [
        f"{row.status}{' claimed' * row.claimed}"
        if row.role == "head"
        else f"{row.role} {row.head + 1}"
        for row in units_of(household(*people)).itertuples()
    ]


CASES = {
    "a family": ([married(2), married(1, A_AGE=50), child(5)], "joint, spouse 1, dependent 1"),
    "the older of two lodgers heads": (
        [{}, married(3, A_AGE=30), married(2, A_AGE=31)],
        "single, spouse 3, joint",
    ),
    "a one-sided spouse pointer": ([married(2), {}], "single, single"),
    "a lone parent": ([{}, child(18)], "head_of_household, dependent 1"),
    "a widow with a child": ([{"A_MARITL": 4}, child(3)], "surviving_spouse, dependent 1"),
    "separated": ([{"A_MARITL": 6}], "separate"),
    "a grown child": ([{}, child(19)], "single, single"),
    "a student": ([{"A_AGE": 50}, child(23, **STUDENT)], "head_of_household, dependent 1"),
    "an older student": ([{"A_AGE": 50}, child(24, **STUDENT)], "single, single"),
    "a disabled adult": ([{"A_AGE": 70}, child(45, PEDISEYE=1)], "head_of_household, dependent 1"),
    "who supports himself": (
        [{"A_AGE": 70}, child(45, PEDISEYE=1, WSAL_VAL=60_000)],
        "single, single",
    ),
    "a married child": (
        [{}, child(18) | married(3), married(2, A_AGE=18)],
        "single, joint, spouse 2",
    ),
    "the richer unmarried parent claims": (
        [{"WSAL_VAL": 10}, {"WSAL_VAL": 20}, child(2, PEPAR2=2)],
        "single, head_of_household, dependent 2",
    ),
    "a dependent's child": (
        [{}, child(17), child(0, parent=2)],
        "head_of_household, dependent 1, dependent 1",
    ),
    "a grandchild": (
        [{"A_AGE": 70}, {"A_AGE": 16, "A_EXPRRP": 7}],
        "head_of_household, dependent 1",
    ),
    "an unrelated child": ([{}, {"A_AGE": 9}], "single, dependent 1"),
    "an unrelated teenager": ([{}, {"A_AGE": 17}], "single, single"),
    "a summer job at 16": ([{}, child(16, WSAL_VAL=3_000)], "head_of_household, dependent 1"),
    "a summer job at 17": ([{}, child(17, WSAL_VAL=3_000)], "head_of_household, single claimed"),
    "high wages": ([{}, child(16, WSAL_VAL=14_000)], "head_of_household, single claimed"),
    "a business": ([{}, child(16, SEMP_VAL=500)], "head_of_household, single claimed"),
    "savings": ([{}, child(16, TRDINT_VAL=1_300)], "head_of_household, single claimed"),
}


@pytest.mark.parametrize("case", CASES)
def test_rules(case):
    people, expected = CASES[case]
    assert ", ".join(described(*people)) == expected


@st.composite
def surveys(draw):
    """Households whose pointers name somebody, but need make no sense."""
    homes = []
    for number in range(1, draw(st.integers(1, 3)) + 1):
        size = draw(st.integers(1, 6))
        people = []
        for line in range(1, size + 1):
            other = st.sampled_from([0, *(n for n in range(1, size + 1) if n != line)])
            columns = {
                "A_AGE": st.sampled_from([0, 14, 16, 18, 22, 40, 80]),
                "A_MARITL": st.integers(1, 7),
                "A_EXPRRP": st.integers(1, 14),
                "WSAL_VAL": st.sampled_from([0, 500, 40_000]),
                "PEDISEYE": st.integers(1, 2),
                **dict.fromkeys(["A_SPOUSE", "PEPAR1", "PEPAR2"], other),
            }
            people.append(draw(st.fixed_dictionaries(columns)))
        if size > 1 and draw(st.booleans()):
            people[0] |= married(size)
            people[-1] |= married(1)
        homes.append(household(*people, number=number))
    return pd.concat(homes, ignore_index=True)


@given(surveys(), st.integers(0, 99))
def test_units_are_sound_whatever_the_pointers_and_row_order(records, seed):
    people = units_of(records)
    assert len(people) == len(records)
    assert np.array_equal(people["PH_SEQ"], people["PH_SEQ"].iloc[people["head"]])
    roles = pd.crosstab(people["head"], people["role"], dropna=False)
    assert (roles["head"] == 1).all()
    assert np.array_equal(roles["spouse"], people["status"].iloc[roles.index] == "joint")
    assert (people.loc[people["claimed"], "role"] == "head").all()
    pd.testing.assert_frame_equal(people, units_of(records.sample(frac=1, random_state=seed)))
