import pandas as pd
import pytest

from taxfuse.catalogue import CATALOGUE
from taxfuse.errors import InputError
from taxfuse.exports import TAXCALC_FILE, taxcalc_columns, write_taxcalc
from tests.exports import interpreted
from tests.exports.families import YEAR, member, stage, tables, unit
from tests.exports.known import AGI, KNOWN, STATUS, UNITS


@pytest.fixture(scope="module")
def by_family(tmp_path_factory):
    folder = stage(tmp_path_factory.mktemp("families"), *tables(UNITS))
    calculator = interpreted.calculator(folder / TAXCALC_FILE, YEAR)
    return lambda variable: dict(zip(KNOWN, calculator.array(variable), strict=True))


@pytest.fixture
def row_of(tmp_path):
    def written(family):
        _, tax_unit, person = tables([family])
        write_taxcalc(tax_unit, person, tmp_path / TAXCALC_FILE, CATALOGUE, YEAR)
        return pd.read_csv(tmp_path / TAXCALC_FILE).iloc[0]

    return written


def test_families_get_their_filing_status(by_family):
    names = ["single", "joint", "separate", "head_of_household", "surviving_spouse"]
    assert {family: names[code - 1] for family, code in by_family("MARS").items()} == STATUS


def test_families_get_their_agi(by_family):
    assert by_family("c00100") == pytest.approx(AGI, abs=0.01)


def test_a_claimed_filer_gets_the_dependents_standard_deduction(by_family):
    assert by_family("standard")["claimed teenager"] == 1_250


def test_a_child_and_an_older_dependent_earn_their_credits(by_family):
    assert by_family("c07220")["couple with children"] == 2_000
    assert by_family("odc")["couple with children"] == 500
    assert by_family("odc")["parent of an adult"] == 500


def test_assumed_w2_wages_keep_the_business_income_deduction(by_family):
    assert by_family("qbided")["owner above the threshold"] == 125_000


def test_wages_are_taxed_as_they_stand_with_no_deferral_on_top(by_family):
    assert by_family("payrolltax")["wage earner"] == pytest.approx(0.153 * 50_000)


def test_a_dependents_earnings_go_to_the_head(row_of):
    row = row_of(
        unit(
            "joint",
            member("head", 40, employment_income=50_000.25),
            member("spouse", 38, employment_income=20_000, self_employment_income=-700),
            member("dependent", 16, employment_income=3_000),
        )
    )
    assert row[["e00200", "e00200p", "e00200s"]].tolist() == [73_000.25, 53_000.25, 20_000]
    assert row[["e00900", "e00900p", "e00900s"]].tolist() == [-700, 0, -700]


def test_counts_follow_the_ages_that_the_law_names(row_of):
    dependents = [member("dependent", age) for age in (5, 6, 12, 13, 16, 17, 18, 20, 21, 64, 65)]
    row = row_of(unit("joint", member("head", 70), member("spouse", 17), *dependents))
    expected = {
        "age_head": 70, "age_spouse": 17, "XTOT": 13, "nu18": 7, "n1820": 2, "n21": 4,
        "n24": 5, "EIC": 3, "f2441": 3, "nu06": 1, "nu13": 3, "elderly_dependents": 1,
    }  # fmt: skip
    assert row[list(expected)].to_dict() == expected


@pytest.mark.parametrize(("net", "gross"), [(0, 0), (2_000, 7_000)])
def test_a_casualty_loss_gets_its_floor_back(row_of, net, gross):
    head = member("head", 40, employment_income=50_000, casualty_loss=net)
    assert row_of(unit("single", head))["g20500"] == gross


@pytest.mark.parametrize("column", ["E00200", "e00200p", "c00100", "MARS", "s006"])
def test_a_column_that_is_not_an_amount_to_add_to_is_refused(column):
    catalogue = CATALOGUE.amended({"tips": {"meaning": "Tips", "taxcalc": [column]}})
    with pytest.raises(InputError, match=f"tips.*{column}"):
        taxcalc_columns(catalogue)
