"""Picking donors from the leaves of one tree, in proportion to their weights."""

import numpy as np

from taxfuse.arrays import Floats, Ints

GOLDEN = (5**0.5 - 1) / 2  # its multiples cover the unit interval as evenly as any can


def pick(donor_leaves: Ints, weights: Floats, leaves: Ints, rng: np.random.Generator) -> Ints:
    """For each recipient, the position of one donor in its leaf."""
    counts = np.bincount(leaves, minlength=int(donor_leaves.max()) + 1)
    donors = _by_leaf(np.flatnonzero((counts > 0)[donor_leaves]), donor_leaves)
    leaf, weight = donor_leaves[donors].astype(np.intp), weights[donors]
    # The donors stand on a line, of which each leaf with recipients takes up one unit.
    edges = np.cumsum(weight / np.bincount(leaf, weight)[leaf])
    spots = _spots(counts[counts > 0], rng)
    picked = np.empty(len(leaves), np.intp)
    shuffled = _by_leaf(rng.permutation(len(leaves)), leaves)
    picked[shuffled] = donors[np.searchsorted(edges[:-1], spots, side="right")]
    return picked


def _by_leaf(rows: Ints, leaves: Ints) -> Ints:
    return rows[np.argsort(leaves[rows], kind="stable")]


def _spots(counts: Ints, rng: np.random.Generator) -> Floats:
    """So many evenly spaced points in each unit. One taken at random is uniform in its unit."""
    unit = np.arange(len(counts))
    # Neighbouring leaves are alike, so their offsets are spread evenly too.
    offsets = (rng.random() + GOLDEN * unit) % 1
    steps = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts - offsets, counts)
    return np.asarray(np.repeat(unit, counts) + steps / np.repeat(counts, counts))
