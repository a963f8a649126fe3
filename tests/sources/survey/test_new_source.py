import sys

import pytest

from taxfuse.settings import Settings
from taxfuse.sources import survey

PANEL = """
import pandas as pd

from taxfuse.stages import FILING_STATUS, ROLE, Population, Source
from taxfuse.tables import read_table

NAME = "Panel"


def recognises(table):
    return table.path.name == "panel.csv"


def read(tables, settings, year):
    rows = read_table(tables[0], ["ID", "PAY"], whole=["ID"]).reset_index(drop=True)
    units = pd.DataFrame({"tax_unit_id": rows["ID"], "employment_income": rows["PAY"]}).assign(
        household_id=rows["ID"], weight=10.0, filing_status="single", is_claimed=False
    )
    persons = units[["tax_unit_id"]].assign(person_id=rows["ID"], role="head", age=40)
    source = Source(NAME, 2023, ["employment_income"], records_sex=False, scope="partial")
    units, persons = units.astype({"filing_status": FILING_STATUS}), persons.astype({"role": ROLE})
    return [Population(units, persons, source)]
"""


@pytest.fixture
def panel_module(tmp_path, monkeypatch):
    (tmp_path / "panel.py").write_text(PANEL)
    monkeypatch.setattr(survey, "__path__", [*survey.__path__, str(tmp_path)])
    yield
    del sys.modules[f"{survey.__name__}.panel"], survey.panel


@pytest.mark.usefixtures("panel_module")
def test_a_new_survey_takes_one_module_and_no_other_edit(tmp_path):
    path = tmp_path / "panel.csv"
    path.write_text("ID,PAY\n1,500\n2,700\n")
    loaded = survey.load_survey(Settings(survey=[str(path)]))
    assert loaded.source.name == "Panel"
    assert loaded.units["employment_income"].tolist() == [500, 700]
