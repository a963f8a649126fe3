"""Bounded entropy balancing with soft targets, solved in the dual by Newton's method.

The weights minimize a convex distance from the design weights plus a quadratic penalty on each
miss. The distance is the logit one of Deville and Särndal (1992): near the design weight it is
entropy, and it keeps every ratio strictly inside its bounds. The dual has one multiplier for each
target, so the only work that grows with the pool is a few sparse products.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit

from taxfuse.arrays import Floats, Ints, weighted_sum
from taxfuse.calibration.arrow import ArrowCholesky

# Each miss is penalized relative to its target's own curvature, so a target that overlaps no other
# keeps this share of its gap, whatever its size and units.
SOFTNESS = 0.003
TOLERANCE = 1e-4  # on the dual gradient, as a share of each target
MAX_STEPS = 60
# A household's term of the Hessian is recomputed only once it is wrong by this factor.
STALE_CURVATURE = 1.3
_SUFFICIENT_DECREASE = 1e-4
_STEP_LENGTHS = 0.5 ** np.arange(30)
_ALMOST_HARD = 1e-8


class Fit(NamedTuple):
    weights: Floats
    estimates: Floats
    multipliers: Floats
    steps: int
    converged: bool


class _Logit:
    """The ratio of a weight to its design weight, as a function of the household's score."""

    def __init__(self, max_ratio: float) -> None:
        self.lowest, self.span = 1 / max_ratio, max_ratio - 1 / max_ratio
        self.steepness = self.span / ((1 - self.lowest) * (max_ratio - 1))
        self.offset = np.log((1 - self.lowest) / (max_ratio - 1))

    def ratio_and_slope(self, scores: Floats) -> tuple[Floats, Floats]:
        share = expit(self.steepness * scores + self.offset)
        return self.lowest + self.span * share, self.span * self.steepness * share * (1 - share)

    def integral(self, scores: Floats) -> Floats:
        softplus = np.logaddexp(0, self.steepness * scores + self.offset)
        return np.asarray(self.lowest * scores + self.span / self.steepness * softplus)


class Balancer:
    """Fits weights to `values`. `matrix` has a row for each household, a column for each target.

    Targets with different nonzero `blocks`, such as those of two states, share no household.
    """

    def __init__(
        self,
        matrix: sparse.csr_array,
        design: Floats,
        values: Floats,
        blocks: Ints,
        max_ratio: float,
    ) -> None:
        self._matrix, self._design, self._values, self._blocks = matrix, design, values, blocks
        self._logit = _Logit(max_ratio)
        self._slopes = np.ones(len(design))
        self._hessian = _gram(matrix, design)
        self._curvature = self._hessian.diagonal()
        self.before: Floats = design @ matrix

    def fit(self, importance: Floats, start: Floats | None = None) -> Fit:
        """The optimum is unique, so `start` changes only how soon it is reached."""
        ridge = SOFTNESS * self._curvature / importance
        multipliers = np.zeros(len(ridge)) if start is None else start
        scores = self._matrix @ multipliers
        for steps in range(MAX_STEPS + 1):
            ratios, slopes = self._logit.ratio_and_slope(scores)
            weights = self._design * ratios
            estimates = weights @ self._matrix
            gradient = estimates - self._values + ridge * multipliers
            converged = bool(np.all(np.abs(gradient) <= TOLERANCE * np.abs(self._values)))
            if converged or steps == MAX_STEPS:
                break
            self._refresh_hessian(slopes)
            direction = -ArrowCholesky(self._hessian, ridge, self._blocks).solve(gradient)
            multipliers, scores = self._descend(multipliers, scores, direction, gradient, ridge)
        return Fit(weights, estimates, multipliers, steps, converged)

    def irreducible_gaps(self) -> Floats:
        """The misses that would remain even if weights could take any size or sign."""
        ridge = _ALMOST_HARD * self._curvature
        gaps = self.before - self._values
        return np.asarray(ridge * ArrowCholesky(self._hessian, ridge, self._blocks).solve(gaps))

    def _refresh_hessian(self, slopes: Floats) -> None:
        # Without a floor, a household that is pressed against a bound would be stale for ever.
        slopes = np.maximum(slopes, SOFTNESS / 10)
        drift = slopes / self._slopes
        stale = np.flatnonzero((drift > STALE_CURVATURE) | (drift < 1 / STALE_CURVATURE))
        change = self._design[stale] * (slopes[stale] - self._slopes[stale])
        self._hessian = self._hessian + _gram(self._matrix[stale], change)
        self._slopes[stale] = slopes[stale]

    def _descend(
        self,
        multipliers: Floats,
        scores: Floats,
        direction: Floats,
        gradient: Floats,
        ridge: Floats,
    ) -> tuple[Floats, Floats]:
        """Take the longest step along `direction` that lowers the dual objective enough."""

        def objective(multipliers: Floats, scores: Floats) -> float:
            penalty = weighted_sum(multipliers, ridge * multipliers / 2 - self._values)
            return weighted_sum(self._logit.integral(scores), self._design) + penalty

        current, decline = objective(multipliers, scores), weighted_sum(gradient, direction)
        score_direction = self._matrix @ direction
        for length in _STEP_LENGTHS:
            trial = multipliers + length * direction, scores + length * score_direction
            if objective(*trial) <= current + _SUFFICIENT_DECREASE * length * decline:
                break
        return trial


def _gram(matrix: sparse.csr_array, weights: Floats) -> sparse.csr_array:
    """The weighted sum of each row's outer product with itself."""
    by_column = matrix.T.tocsr()
    by_column.data *= weights[by_column.indices]
    return by_column @ matrix
