import numpy as np
import pytest


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(params=["forest", "gated_qrf"])
def method(request):
    return request.param
