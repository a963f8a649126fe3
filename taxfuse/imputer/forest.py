"""One step of the default method: pick a tree, then a donor from the recipient's leaf."""

import numpy as np
from numpy.typing import NDArray
from sklearn.tree import DecisionTreeRegressor

from taxfuse.imputer.columns import Matrix, Rows

GROWN_ON = 20_000


class ForestStep:
    def __init__(
        self, features: Matrix, responses: Matrix, trees: int, leaf: int, rng: np.random.Generator
    ) -> None:
        count = features.shape[1]
        responses = responses - responses.mean(axis=1, keepdims=True)
        responses /= np.maximum(responses.std(axis=1, keepdims=True), 1e-6) ** 0.5
        rarity = np.square(responses).sum(axis=0)
        chance = (0.5 + 0.5 * rarity / max(rarity.mean(), 1e-9)) * min(GROWN_ON / count, 0.7)
        self.trees, self.leaves = [], []
        for _ in range(trees):
            rows = np.flatnonzero(rng.random(count) < chance) if count > 500 else np.arange(count)
            tree = DecisionTreeRegressor(
                min_samples_leaf=max(1, leaf // 2), random_state=int(rng.integers(2**31))
            ).fit(features[:, rows].T, responses[:, rows].T)
            self.trees.append(tree.tree_)
            self.leaves.append(tree.tree_.apply(features.T).astype(np.uint16))

    def draw(
        self, features: Matrix, weights: NDArray[np.float64], rng: np.random.Generator
    ) -> Rows:
        picked = np.empty(features.shape[1], np.intp)
        chosen = rng.integers(len(self.trees), size=len(picked))
        for number, (tree, leaves) in enumerate(zip(self.trees, self.leaves, strict=True)):
            rows = np.flatnonzero(chosen == number)
            leaf = tree.apply(features[:, rows].T)
            donors = np.argsort(leaves, kind="stable")
            mass = np.bincount(leaves, weights, tree.node_count)
            edges = np.cumsum(weights[donors] / mass[leaves[donors]])
            spot = np.cumsum(mass > 0)[leaf] - 1 + rng.uniform(1e-9, 1 - 1e-9, len(rows))
            picked[rows] = donors[np.searchsorted(edges, spot).clip(max=len(donors) - 1)]
        return picked
