"""The real policyengine-us on the written file."""

import pandas as pd
import pytest

from taxfuse.catalogue import CATALOGUE
from taxfuse.exports import POLICYENGINE_FILE
from tests.exports.families import YEAR, stage, tables
from tests.exports.known import AGI, KNOWN, STATUS, UNITS

pytestmark = pytest.mark.engine

ROLE_FLAGS = {"is_tax_unit_head", "is_tax_unit_spouse", "is_tax_unit_dependent"}
ENTITIES = ["person", "tax_unit", "household", "spm_unit", "family", "marital_unit"]


def simulate(folder):
    from policyengine_us import Microsimulation

    return Microsimulation(dataset=str(folder / POLICYENGINE_FILE))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return stage(tmp_path_factory.mktemp("families"), *tables(UNITS))


@pytest.fixture(scope="module")
def simulation(folder):
    return simulate(folder)


def by_family(simulation, variable):
    return dict(zip(KNOWN, simulation.calculate(variable, YEAR), strict=True))


def test_families_get_their_filing_status(simulation):
    statuses = by_family(simulation, "filing_status")
    assert {name: status.lower() for name, status in statuses.items()} == STATUS


def test_families_get_their_agi(simulation):
    assert by_family(simulation, "adjusted_gross_income") == pytest.approx(AGI, abs=0.5)


def test_income_tax_follows_the_rate_schedule(simulation):
    tax = by_family(simulation, "income_tax")
    assert tax["wage earner"] == pytest.approx(1_100 + 0.12 * (50_000 - 13_850 - 11_000))


def test_a_claimed_filer_gets_the_dependents_standard_deduction(simulation):
    assert by_family(simulation, "standard_deduction")["claimed teenager"] == 1_250


def test_assumed_w2_wages_keep_the_business_income_deduction(simulation):
    deduction = by_family(simulation, "qualified_business_income_deduction")
    assert deduction["owner above the threshold"] == pytest.approx(125_000)


def test_every_column_but_the_roles_is_an_input_of_its_entity(folder, simulation):
    variables = simulation.tax_benefit_system.variables
    with pd.HDFStore(folder / POLICYENGINE_FILE, "r") as store:
        stored = {column: entity for entity in ENTITIES for column in store[entity]}
    assert {item.policyengine for item in CATALOGUE} - {None} <= set(stored)
    assert {name: variables[name].entity.key for name in stored} == stored
    computed = {name for name in stored if variables[name].formulas or variables[name].adds}
    assert computed - {"person_id"} == ROLE_FLAGS


def test_a_survey_without_states_or_sex_runs(tmp_path):
    household, tax_unit, person = tables(UNITS[:1])
    stage(tmp_path, household.assign(state_fips=0), tax_unit, person.drop(columns="is_female"))
    assert simulate(tmp_path).calculate("income_tax", YEAR).tolist() == pytest.approx([4_118])
