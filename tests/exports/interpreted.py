"""Tax-Calculator without its compiler, which takes longer than a few records do."""

import os
from importlib import import_module
from unittest.mock import patch


def taxcalc():
    with patch.dict(os.environ, NOTAXCALCJIT="1"):
        return import_module("taxcalc")


def calculator(path, year, reform=None):
    """A plain run on a whole file, as a user of Tax-Calculator would make it."""
    library = taxcalc()
    records = library.Records(data=str(path), start_year=year, gfactors=None, weights=None)
    assert not records.IGNORED_VARS
    policy = library.Policy()
    if reform:
        policy.implement_reform(reform)
    result = library.Calculator(policy=policy, records=records)
    result.calc_all()
    return result
