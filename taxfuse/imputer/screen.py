"""The few features that a step's trees split on, however many columns are known."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from taxfuse.arrays import Ints
from taxfuse.imputer.columns import Matrix

KEPT_FEATURES = 13  # and one more for each target
INDICES = 2  # likewise
RIDGE = 0.01
MARGINAL_CREDIT = 0.1  # so that a strong feature is not dropped for having a twin


@dataclass(frozen=True)
class Screen:
    """The most telling features, and linear indices that carry the weak signal of all the rest."""

    kept: Ints
    indices: Matrix

    @classmethod
    def learn(cls, features: Matrix, responses: Matrix, targets: int) -> Self:
        """Regress the centred responses on the features."""
        width, count = features.shape
        scaled, scale = _standardized(features)
        correlations = (scaled @ responses.T).astype(float) / count
        penalty = np.eye(width) * (RIDGE + width / count)
        inverse = np.linalg.inv((scaled @ scaled.T) / count + penalty)
        slopes = inverse @ correlations
        residuals = responses - slopes.T.astype(np.float32) @ scaled
        bends = _standardized(np.square(scaled))[0] @ residuals.T / count
        merit = (
            np.square(slopes) / np.diag(inverse)[:, None]
            + MARGINAL_CREDIT * np.square(correlations)
            + np.square(bends)
        ).sum(axis=1)
        _, directions = np.linalg.eigh(correlations.T @ slopes)
        best_explained = slopes @ directions[:, ::-1][:, : min(INDICES + targets, width)] / scale
        kept = np.argsort(-merit, kind="stable")[: KEPT_FEATURES + targets]
        return cls(kept, best_explained.T.astype(np.float32))

    def apply(self, features: Matrix) -> list[Matrix]:
        """A split tries one random cut of each row, so the two best indices appear three times."""
        indices = self.indices @ features
        return [indices, indices[:2], indices[:2], *(features[row] for row in self.kept)]


def _standardized(features: Matrix) -> tuple[Matrix, Matrix]:
    centred = features - features.mean(axis=1, keepdims=True)
    scale = np.sqrt(np.einsum("ij,ij->i", centred, centred) / centred.shape[1]).clip(1e-3)[:, None]
    centred /= scale
    return centred, scale
