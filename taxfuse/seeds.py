"""Independent random streams from one seed."""

import numpy as np


def generator(seed: int, purpose: str) -> np.random.Generator:
    return np.random.default_rng([seed, *purpose.encode()])


def next_seed(rng: np.random.Generator) -> int:
    """A seed for an estimator that takes an integer."""
    return int(rng.integers(2**31))
