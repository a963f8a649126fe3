"""The example and the manual's code run as written."""

import re
import runpy
from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[2]


def test_the_example_draws_blood_tests_like_the_true_ones(capsys):
    comparison = runpy.run_path(str(PROJECT / "examples" / "diabetes.py"))["comparison"]
    assert "cholesterol" in capsys.readouterr().out
    assert list(comparison["drawn mean"]) == pytest.approx(list(comparison["true mean"]), rel=0.1)


def test_the_manuals_code_runs():
    (code,) = re.findall(r"```python\n(.*?)```", (PROJECT / "docs/imputer.md").read_text(), re.S)
    names = {}
    exec(code, names)
    assert names["draws"].index.equals(names["recipients"].index)
