"""Choosing among each recipient's candidate draws so that together they match the donor.

A survey's filers are never quite the donor's: with a few too few retirees, faithful draws fall
short on pensions. Each candidate's chance is tilted by the least, in relative entropy, that
closes such gaps. Every amount chosen is still one that was drawn for that recipient.
"""

import numpy as np
import pandas as pd
from scipy import optimize, sparse

from taxfuse.arrays import Flags, Floats, Ints

RELUCTANCE = 0.02
"""The penalty on the tilt. A gap that the candidates can hardly close is left open."""
SCALING_ROUNDS = 10


def tilt(
    candidates: pd.DataFrame,
    allowed: Flags,
    weights: Floats,
    donors: pd.DataFrame,
    donor_weights: Floats,
) -> Floats:
    """A score for each candidate, laid out like `allowed`: one row for each round of draws."""
    given, donor_shares = _legs_and_counts(donors), donor_weights / donor_weights.sum()
    spread = np.sqrt(given.power(2).T @ donor_shares)
    scale = sparse.diags_array(np.divide(1, spread, out=np.zeros_like(spread), where=spread > 0))
    wanted, drawn = (given @ scale).T @ donor_shares, _legs_and_counts(candidates) @ scale
    shares = weights / weights.sum()

    def scores(multipliers: Floats) -> Floats:
        return np.asarray(drawn @ multipliers).reshape(allowed.shape)

    def dual(multipliers: Floats) -> tuple[float, Floats]:
        chances, log_total = _chances(scores(multipliers), allowed)
        value = (shares * log_total).sum() - (
            multipliers * (wanted - RELUCTANCE / 2 * multipliers)
        ).sum()
        return value, drawn.T @ (chances * shares).ravel() - wanted + RELUCTANCE * multipliers

    options = {"gtol": 2e-4, "maxiter": 30}
    best = optimize.minimize(
        dual, np.zeros(len(wanted)), jac=True, method="L-BFGS-B", options=options
    )
    return scores(best.x)


def balanced_chances(chances: Floats, weights: Floats, wanted: Floats) -> Floats:
    """Rescale each filer's chances of the size classes until these have the `wanted` shares."""
    for _ in range(SCALING_ROUNDS):
        shares = np.average(chances, axis=0, weights=weights)
        chances = chances * np.divide(wanted, shares, out=np.ones_like(shares), where=shares > 0)
        chances /= chances.sum(axis=1, keepdims=True)
    return chances


def choose(scores: Floats, allowed: Flags, rng: np.random.Generator) -> Ints:
    """For each recipient, the round whose candidate it takes."""
    reach = np.cumsum(_chances(scores, allowed)[0], axis=0)
    return np.asarray((reach[:-1] <= rng.random(reach.shape[1]) * reach[-1]).sum(axis=0))


def _chances(scores: Floats, allowed: Flags) -> tuple[Floats, Floats]:
    scores = np.where(allowed, scores, -np.inf)
    highest = scores.max(axis=0)
    odds = np.exp(scores - highest)
    total = odds.sum(axis=0)
    return odds / total, highest + np.log(total)


def _legs_and_counts(amounts: pd.DataFrame) -> sparse.csc_array:
    """Four columns an item: its gains, its losses, and whether it has either."""
    rows, values = [], []
    for name in amounts.columns:
        column = amounts[name].to_numpy()
        for holders in (np.flatnonzero(column > 0), np.flatnonzero(column < 0)):
            rows += [holders, holders]
            values += [column[holders], np.ones(len(holders))]
    starts = np.cumsum([0, *map(len, rows)])
    return sparse.csc_array(
        (np.concatenate(values), np.concatenate(rows), starts), (len(amounts), len(rows))
    )
