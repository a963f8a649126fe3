"""A donor column of any type, as the numbers that trees split on and are grown to explain."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import ndtri

from taxfuse.errors import InputError

type_of = pd.api.types
Matrix = NDArray[np.float32]  # one row per feature, one column per record
Rows = NDArray[np.intp]

INDICATED_LABELS = 16


class Amounts:
    """Numbers or flags. Trees see their ranks, so a long tail hides nothing."""

    width = 1

    def __init__(self, column: pd.Series) -> None:
        self.values = column.to_numpy(float)

    def features(self, column: pd.Series | None = None) -> Matrix:
        """Ranks among the donors, of the donors themselves or of other records."""
        ordered = np.sort(self.values)
        if column is not None and not type_of.is_numeric_dtype(column):
            raise InputError(f"The predictor {column.name!r} must hold numbers, as it did in fit.")
        values = self.values if column is None else column.to_numpy(float)
        starts = np.flatnonzero(np.r_[True, ordered[1:] != ordered[:-1]])
        middles = (starts + np.r_[starts[1:], len(ordered)]) / 2
        order = np.argsort(values)
        ranks = np.empty((1, len(values)), np.float32)
        ranks[0, order] = np.interp(values[order], ordered[starts], middles)
        return ranks

    def responses(self, features: Matrix) -> Matrix:
        """Sign indicators, and the normal score of the size within each sign."""
        ranks, count = features[0], len(self.values)
        responses = []
        size = np.zeros(count, np.float32)
        for leg in (self.values < 0, self.values > 0):
            rows = np.flatnonzero(leg)
            if len(rows):
                below = 0 if self.values[rows[0]] < 0 else count - len(rows)
                size[rows] = ndtri((ranks[rows] - below) / len(rows))
                responses.append(leg * np.float32(2))
        return np.array([*responses, size], np.float32)


class Labels:
    """Categories or text. Trees see a code, and an indicator for each of the commonest."""

    def __init__(self, column: pd.Series) -> None:
        codes, labels = pd.factorize(column.astype(object))
        commonest = np.argsort(-np.bincount(codes), kind="stable")
        self.labels = labels[commonest]
        self.values = np.argsort(commonest)[codes].astype(float)
        self.width = 1 + min(len(labels), INDICATED_LABELS)

    def features(self, column: pd.Series | None = None) -> Matrix:
        """Codes and indicators. A label that no donor has counts as the commonest."""
        codes = self.values
        if column is not None:
            codes = self.labels.get_indexer(pd.Index(column.astype(object))).clip(0).astype(float)
        indicators = codes == np.arange(self.width - 1)[:, None]
        return np.vstack([codes, indicators], dtype=np.float32)

    def responses(self, features: Matrix) -> Matrix:
        return features[1:]


Column = Amounts | Labels


def describe(column: pd.Series) -> Column:
    return Amounts(column) if type_of.is_numeric_dtype(column) else Labels(column)
