"""The public estimator."""

from collections.abc import Hashable, Sequence
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from taxfuse.errors import InputError
from taxfuse.imputer import checks
from taxfuse.imputer.columns import describe
from taxfuse.imputer.forest import ForestStep


class Imputer(BaseEstimator):  # type: ignore[misc]
    def __init__(
        self,
        method: str = "forest",
        *,
        families: Sequence[Sequence[Hashable]] | None = None,
        n_estimators: int | None = None,
        min_samples_leaf: int | None = None,
        random_state: int | None = None,
        n_jobs: int | None = -1,
    ) -> None:
        self.method = method
        self.families = families
        self.n_estimators = n_estimators
        self.min_samples_leaf = min_samples_leaf
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: pd.DataFrame, Y: pd.DataFrame, sample_weight: ArrayLike | None = None) -> Self:
        X, Y = checks.checked_table(X, "predictor"), checks.checked_table(Y, "target")
        checks.check_same_donors(X, Y)
        weights = checks.checked_weights(sample_weight, X.index)
        if not weights.any():
            raise InputError("At least one donor with a positive weight is needed.")
        X, Y, self.weights_ = X[weights > 0], Y[weights > 0], weights[weights > 0]
        rng = np.random.default_rng(self.random_state)
        self.seed_ = int(rng.integers(2**63))
        self.predictors_ = {name: describe(column) for name, column in X.items()}
        self.targets_ = Y
        known = [column.features() for column in self.predictors_.values()]
        leaf = self.min_samples_leaf or int(np.clip(0.55 * len(X) ** 0.5, 1, 60))
        self.steps_ = []
        for names in checks.chain_order(list(Y), self.families or []):
            columns = [describe(Y[name]) for name in names]
            drawn = [column.features() for column in columns]
            responses = np.vstack([c.responses(f) for c, f in zip(columns, drawn, strict=True)])
            step = ForestStep(np.vstack(known), responses, self.n_estimators or 2, leaf, rng)
            self.steps_.append((names, step, np.vstack(drawn)))
            known += drawn
        return self

    def sample(
        self,
        X: pd.DataFrame,
        *,
        sample_weight: ArrayLike | None = None,
        random_state: int | None = None,
    ) -> pd.DataFrame:
        check_is_fitted(self)
        X = checks.checked_table(X, "predictor", list(self.predictors_))
        checks.checked_weights(sample_weight, X.index)
        rng = np.random.default_rng(self.seed_ if random_state is None else random_state)
        known = [column.features(X[name]) for name, column in self.predictors_.items()]
        draws = {}
        for names, step, features in self.steps_:
            picked = step.draw(np.vstack(known), self.weights_, rng)
            known.append(features[:, picked])
            draws |= {name: self.targets_[name].array.take(picked) for name in names}
        return pd.DataFrame(draws, index=X.index, columns=self.targets_.columns)
