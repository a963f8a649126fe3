from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from taxfuse.errors import InputError
from taxfuse.frames.donor import FEWEST_IN_CLASS, size_classes
from taxfuse.frames.predictors import shared_predictors
from taxfuse.frames.recipient import recipient_frame
from taxfuse.settings import Settings
from taxfuse.soi import figures
from taxfuse.sources.checks import check_population
from taxfuse.stages import FILING_STATUS, PREDICTORS, RANK, ROLE, Population, Source

ITEMS = ["employment_income", "self_employment_income", "taxable_pension_income", "social_security"]


def singles(*people, weight=1.0, scope="national"):
    """One unit for each (age, amounts)."""
    ids = np.arange(1, len(people) + 1)
    units = pd.DataFrame([dict.fromkeys(ITEMS, 0.0) | amounts for _, amounts in people]).assign(
        tax_unit_id=ids,
        household_id=ids,
        weight=weight,
        filing_status=pd.Categorical(["single"] * len(ids), dtype=FILING_STATUS),
        is_claimed=False,
    )
    persons = pd.DataFrame({"person_id": ids, "tax_unit_id": ids, "role": "head"}).assign(
        age=[float(age) for age, _ in people], is_female=pd.array([True] * len(ids), "boolean")
    )
    return Population(units, persons.astype({"role": ROLE}), Source("s", 2023, ITEMS, scope=scope))


def test_filers_are_added_in_order_up_to_the_count_of_returns():
    survey = singles(
        (40, {"taxable_pension_income": 13_850}),
        (40, {"employment_income": 900}),
        (70, {"taxable_pension_income": 15_000}),
        (70, {"taxable_pension_income": 2_000}),
        (70, {"social_security": 30_000}),
        (30, {"self_employment_income": 500}),
        (30, {"self_employment_income": 300}),
        (9, {"taxable_pension_income": 50_000}),
        weight=30e6,
    )
    units = recipient_frame(survey, Settings()).units
    assert units["filer_group"].tolist() == [
        "required",
        "wages_or_credit",
        "voluntary",
        "non_filer",
        "non_filer",
        "required",
        "wages_or_credit",
        "non_filer",
    ]
    assert units[RANK].notna().equals(units["is_filer"])


def test_the_count_of_returns_follows_the_soi_setting(monkeypatch):
    later = figures().assign(returns=lambda table: table["returns"] / 2)
    monkeypatch.setattr("taxfuse.soi.tidy.read_soi", lambda path: later)
    monkeypatch.setattr("taxfuse.soi.tidy.figures", lambda: later.iloc[:0])
    survey = singles(*[(70, {"taxable_pension_income": 2_000})] * 6, weight=30e6)
    assert recipient_frame(survey, Settings(soi=["half.xls"])).units["is_filer"].sum() == 2


def test_sources_with_no_predictor_in_common_are_refused(trial):
    recipients = replace(trial["recipient_frame"], predictors=[])
    donors = replace(trial["donor_frame"], predictors=["head_is_female"])
    with pytest.raises(InputError, match=r"share none of the chosen predictors \(head_is_female"):
        shared_predictors(recipients, donors)


def test_a_survey_with_no_filers_is_refused():
    with pytest.raises(InputError, match="no likely filers"):
        recipient_frame(singles((70, {"social_security": 9_000})), Settings())


def test_sex_is_dropped_on_both_sides_when_the_survey_lacks_it(trial):
    recipients, donors = trial["recipient_frame"], trial["donor_frame"]
    assert donors.predictors == list(PREDICTORS)
    assert "head_is_female" not in recipients.units
    assert set(PREDICTORS) - set(shared_predictors(recipients, donors)) == {"head_is_female"}


@pytest.mark.parametrize(
    "name", ["employment_income", "employment_income_before_lsr", "E00200", "wsal_val"]
)
def test_a_predictor_that_is_an_imputed_item_is_refused(name):
    survey = singles((40, {"employment_income": 900}))
    with pytest.raises(InputError, match="is the imputed item employment_income"):
        recipient_frame(survey, Settings(predictors=["head_age", name]))


@pytest.mark.parametrize(
    ("column", "value", "fault"),
    [
        ("role", None, "role is missing or unknown in tax units 2"),
        ("role", "dependent", "there is no head in tax units 2"),
        ("tax_unit_id", 1, "more than one head in tax units 1"),
        ("tax_unit_id", 7, "point to a missing tax unit in tax units 7"),
        ("person_id", 1, "person_id is repeated in tax units 2"),
        ("age", np.nan, "age is missing or impossible in tax units 2"),
        ("is_female", pd.NA, "sex is missing in tax units 2"),
    ],
)
def test_demographics_fail_closed(column, value, fault):
    survey = singles((40, {}), (50, {}))
    check_population(survey, "file.csv")
    persons = survey.persons.copy()
    persons.loc[1, column] = value
    with pytest.raises(InputError, match=f"file.csv: .*{fault}"):
        check_population(replace(survey, persons=persons), "file.csv")


def test_size_classes_double_and_none_is_thin():
    sizes = np.random.default_rng(0).pareto(1.5, 100_000) * 1e4
    classes = pd.Series(sizes).groupby(size_classes(sizes, np.ones(len(sizes))))
    assert classes.size().iloc[0] == 98_000
    assert classes.size().min() >= FEWEST_IN_CLASS
    assert (classes.max() / classes.min()).iloc[1:-1].between(1.9, 2).all()


def test_a_tiny_donor_is_one_class():
    assert not size_classes(np.arange(500.0), np.ones(500)).any()
