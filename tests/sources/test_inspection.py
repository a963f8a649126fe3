import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from taxfuse.settings import Settings
from taxfuse.sources.donor.synthetic import synthetic_arrays, write_arrays
from taxfuse.sources.inspection import inspect_file
from tests.sources.survey.raw import WEIGHT, addresses, save, street


def inspected(path, **settings):
    return json.loads(json.dumps(inspect_file(path, Settings(**settings)), allow_nan=False))


def test_a_survey_is_counted_and_totalled_in_its_own_year(tmp_path):
    report = inspected(save(tmp_path, pppub20=street(), hhpub20=addresses()))
    assert (report["kind"], report["year"], report["problems"]) == ("survey", 2019, [])
    assert (report["persons"], report["tax_units"], report["households"]) == (5, 3, 3)
    assert report["totals"]["employment_income"] == 80_000 * 1_500.5 + 10_000 * 3_000


def test_several_years_are_averaged(tmp_path):
    report = inspected(save(tmp_path, pppub20=street(), pppub21=street().assign(WSAL_VAL=0)))
    assert report["years"] == [2019, 2020]
    assert report["totals"]["employment_income"] == 90_000 * WEIGHT / 2


def test_the_real_samples_wages_are_its_weighted_sum(public_data):
    path = public_data / "asec" / "pppub20_first999.csv"
    raw = pd.read_csv(path, usecols=["WSAL_VAL", "MARSUPWT"])
    wages = (raw["WSAL_VAL"] * raw["MARSUPWT"] / 100).sum()
    assert inspected(path)["totals"]["employment_income"] == pytest.approx(wages)


@pytest.mark.parametrize(("name", "year"), [("23in14ar.xls", 2023), ("22in55cmcsv.csv", 2022)])
def test_soi_tables(public_data, name, year):
    report = inspected(public_data / "soi" / name)
    assert (report["kind"], report["year"]) == ("soi", year)
    assert report["totals"]["agi"] == pytest.approx(15e12, rel=0.03)


def test_a_donors_total_is_hidden_when_few_returns_hold_it(tmp_path):
    arrays = synthetic_arrays(2_000, 0)
    arrays["alimony_income"] = np.zeros_like(arrays["alimony_income"])
    arrays["alimony_income"][0] = 87_654
    write_arrays(arrays, tmp_path / "puf_2023.h5")
    report = inspected(tmp_path / "puf_2023.h5")
    assert report["kind"] == "donor"
    assert report["totals"]["alimony_income"] is None
    assert report["totals"]["employment_income"] > 0
    assert "87654" not in json.dumps(report)


def test_what_would_stop_a_build_is_listed(tmp_path):
    save(tmp_path, pppub24=street(), pppub23=street().assign(A_SEX=9), tea=pd.DataFrame({"a": [1]}))
    problems = {
        "column A_SEX is outside": inspected(tmp_path / "pppub23.csv"),
        "no growth factors for 2099": inspected(tmp_path / "pppub24.csv", year=2099),
        "is not an ASEC file, a PUF or an SOI table": inspected(tmp_path / "tea.csv"),
        "does not exist": inspected(tmp_path / "absent.csv"),
    }
    for message, report in problems.items():
        assert message in report["problems"][0]


def test_it_loads_no_heavy_library():
    script = "import sys, taxfuse.sources.inspection; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"sklearn", "dagster", "taxcalc", "h5py"}.intersection(loaded)
