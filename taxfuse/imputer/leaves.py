"""Picking donors from the leaves of one tree, in proportion to their weights."""

import numpy as np

from taxfuse.arrays import Floats, Ints


def pick(
    donor_leaves: Ints,
    donor_weights: Floats,
    leaves: Ints,
    weights: Floats,
    rng: np.random.Generator,
) -> Ints:
    """For each recipient, the position of one donor in its leaf."""
    needed = np.zeros(int(donor_leaves.max()) + 1, bool)
    needed[leaves] = True
    donors, shares = _by_leaf(np.flatnonzero(needed[donor_leaves]), donor_leaves, donor_weights)
    rows, arcs = _by_leaf(rng.permutation(len(leaves)), leaves, weights)
    leaf = leaves[rows]
    # A leaf's recipients stand around a circle, spaced by weight, which is turned at random:
    # each number is uniform, and together they cover the leaf evenly.
    uniforms = (np.cumsum(arcs) - arcs / 2 + rng.random(len(needed))[leaf]) % 1
    # Each needed leaf takes up one unit of the line that the donors' shares add up to.
    spots = np.cumsum(needed)[leaf] - 1 + uniforms
    picked = np.empty(len(leaves), np.intp)
    picked[rows] = donors[np.searchsorted(np.cumsum(shares)[:-1], spots, side="right")]
    return picked


def _by_leaf(rows: Ints, leaves: Ints, weights: Floats) -> tuple[Ints, Floats]:
    """The rows grouped by leaf and otherwise in order, each with its share of its leaf's weight."""
    rows = rows[np.argsort(leaves[rows], kind="stable")]
    leaf, weight = leaves[rows].astype(np.intp), weights[rows]
    return rows, weight / np.bincount(leaf, weight)[leaf]
