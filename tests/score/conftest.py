import pytest

from tests.exports import interpreted


@pytest.fixture(scope="package", autouse=True)
def _interpreted_taxcalc():
    interpreted.taxcalc()
