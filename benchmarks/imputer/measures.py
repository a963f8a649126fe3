"""How far draws are from their donors. A leg is a target's positive or negative part."""

import numpy as np
import pandas as pd

from benchmarks.imputer.task import Task
from taxfuse import rank_share

WELL_SUPPORTED = 100  # donors


def errors(task: Task, draws: pd.DataFrame) -> dict[str, float]:
    drawn = task.recipients[[*task.predictors, "weight"]].join(draws)
    donated_legs, drawn_legs = _legs(task.donors, task.targets), _legs(drawn, task.targets)
    off = (drawn_legs / donated_legs - 1).abs()[donated_legs["rows"] > 0]
    gaps = (_rank_correlations(drawn, task) - _rank_correlations(task.donors, task)).abs()
    return {
        "median leg error": off["total"].median(),
        "worst count error": off["rate"][donated_legs["rows"] >= WELL_SUPPORTED].max(),
        "worst rank-correlation error": gaps[task.targets].max().max(),
        "rows breaking a rule": _share_breaking_rules(task, draws),
    }


def _share_breaking_rules(task: Task, draws: pd.DataFrame) -> float:
    """The share of rows with a part above its whole, over all pairs in which no donor has one."""
    donated, drawn = (t[task.targets].to_numpy(float).T.clip(0) for t in (task.donors, draws))
    broken = np.zeros(len(draws), bool)
    for part in np.flatnonzero(np.count_nonzero(donated, axis=1) >= WELL_SUPPORTED):
        wholes = (donated[part] <= donated).all(axis=1)
        broken |= (drawn[part] > drawn[wholes]).any(axis=0)
    return float(broken.mean())


def _legs(table: pd.DataFrame, targets: list[str]) -> pd.DataFrame:
    """Each leg's total and count per unit of weight, and its rows."""
    shares = table["weight"].to_numpy() / table["weight"].sum()
    legs = {}
    for name in targets:
        for sign in (1, -1):
            leg = (sign * table[name].to_numpy(float)).clip(0)
            legs[name, sign] = (shares @ leg, shares @ (leg > 0), np.count_nonzero(leg))
    return pd.DataFrame(legs, index=["total", "rate", "rows"]).T


def _rank_correlations(table: pd.DataFrame, task: Task) -> pd.DataFrame:
    """Weighted. A constant column counts as unrelated to every other."""
    weights = table["weight"].to_numpy()
    columns = pd.get_dummies(table[[*task.predictors, *task.targets]])
    ranks = [rank_share(column.to_numpy(float), weights) for _, column in columns.items()]
    covariance = np.cov(ranks, aweights=weights)
    spread = np.sqrt(np.diag(covariance)).clip(1e-9)
    return pd.DataFrame(covariance / np.outer(spread, spread), columns.columns, columns.columns)
