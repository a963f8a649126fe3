import csv

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from taxfuse.release import write_csv


def written(table, path):
    write_csv(table, path)
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def test_formulas_become_text_and_numbers_stay_numbers(tmp_path):
    table = pd.DataFrame(
        {
            "=name": ["=1+1", "plain", None],
            "kind": pd.Categorical(["@a", "+b", "-c"]),
            "amount": [-1.5, np.nan, 2.0],
            "count": pd.array([-1, None, 3], "Int64"),
        }
    )
    assert written(table, tmp_path / "table.csv") == [
        ["'=name", "kind", "amount", "count"],
        ["'=1+1", "'@a", "-1.5", "-1"],
        ["plain", "'+b", "", ""],
        ["", "'-c", "2.0", "3"],
    ]


@given(st.text("=+-@ \t\r\n,\"'aé", min_size=1))
def test_any_text_stays_one_cell_that_no_spreadsheet_runs(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any_text.csv"
    _, (cell, amount) = written(pd.DataFrame({"name": [text], "amount": [1]}), path)
    assert cell in (text, f"'{text}")
    assert amount == "1"
    assert not cell.lstrip().startswith(("=", "+", "-", "@"))
