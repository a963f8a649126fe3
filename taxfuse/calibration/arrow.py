"""Cholesky factors of an arrow-shaped matrix: independent blocks, plus rows that touch them all.

No household lives in two states, so the Hessian has a small block for each state and a border of
national targets. Eliminating the states first leaves a dense system of the national targets only.
"""

import numpy as np
from scipy import sparse
from scipy.linalg import cho_factor, cho_solve, cholesky, solve_triangular

from taxfuse.arrays import Floats, Ints


class ArrowCholesky:
    """Factors `matrix + diag(ridge)`. Rows whose entry in `blocks` is zero form the border."""

    def __init__(self, matrix: sparse.csr_array, ridge: Floats, blocks: Ints) -> None:
        self._border = np.flatnonzero(blocks == 0)
        schur = matrix[self._border].toarray()[:, self._border] + np.diag(ridge[self._border])
        self._parts = []
        for block in np.unique(blocks[blocks != 0]):
            rows = np.flatnonzero(blocks == block)
            dense = matrix[rows].toarray()
            lower = cholesky(dense[:, rows] + np.diag(ridge[rows]), lower=True)
            coupling = solve_triangular(lower, dense[:, self._border], lower=True)
            self._parts.append((rows, lower, coupling))
        if self._parts:
            couplings = np.vstack([coupling for _, _, coupling in self._parts])
            schur -= couplings.T @ couplings
        self._schur = cho_factor(schur, overwrite_a=True)

    def solve(self, right: Floats) -> Floats:
        solution = right.copy()
        for rows, lower, coupling in self._parts:
            solution[rows] = solve_triangular(lower, right[rows], lower=True)
            solution[self._border] -= solution[rows] @ coupling
        solution[self._border] = cho_solve(self._schur, solution[self._border])
        for rows, lower, coupling in self._parts:
            remainder = solution[rows] - coupling @ solution[self._border]
            solution[rows] = solve_triangular(lower, remainder, lower=True, trans="T")
        return solution
