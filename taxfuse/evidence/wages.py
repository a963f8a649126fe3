"""Whether clone wages follow survey wages without copying them."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from taxfuse.arrays import Floats, weighted_sum
from taxfuse.catalogue.items import EARNINGS
from taxfuse.evidence.weighted import Weighted
from taxfuse.frames.predictors import has_earnings
from taxfuse.frames.rank import rank_share
from taxfuse.stages import filer_clones

WAGES = "employment_income"
PERCENTILES = (10, 25, 50, 75, 90, 95, 99, 99.9, 99.99)


def wage_pairs(units: pd.DataFrame, survey: pd.DataFrame) -> pd.DataFrame:
    """Each filer's clone beside its source, indexed by the clone's row."""
    clones = units.loc[filer_clones(units), ["source_tax_unit_id", *EARNINGS]]
    source = survey.set_index("tax_unit_id")[[WAGES, "has_earnings"]].loc[
        clones["source_tax_unit_id"]
    ]
    return pd.DataFrame(
        {
            "clone": clones[WAGES],
            "clone_earns": has_earnings(clones),
            "survey": source[WAGES].to_numpy(),
            "survey_earns": source["has_earnings"].to_numpy(),
        }
    )


def wage_figures(pairs: pd.DataFrame, files: dict[str, Weighted]) -> Iterator[tuple[object, ...]]:
    def measures(units: pd.DataFrame, all_weights: Floats) -> list[float]:
        weights = all_weights[pairs.index]
        ranks = [rank_share(pairs[side], weights) for side in ("survey", "clone")]
        covariance = np.cov(ranks, aweights=weights)
        near = (pairs["clone"] - pairs["survey"]).abs() <= 0.1 * pairs["survey"]
        return [
            round(covariance[0, 1] / np.sqrt(covariance[0, 0] * covariance[1, 1]), 9),
            _share(near, weights * (pairs["survey"] > 0)),
            _share(pairs["clone_earns"], weights * (pairs["survey_earns"] == 0)),
            _share(units[WAGES] > 0, all_weights),
        ]

    donors, donor_weights = files["donor"]
    named = [
        ("Rank correlation of clone and survey wages", "number", np.nan, ""),
        ("Clones with wages within 10% of the survey's", "share", np.nan, ""),
        ("Non-earners whose clone has earnings", "share", np.nan, ""),
        ("Filers with wages", "share", _share(donors[WAGES] > 0, donor_weights), "donor"),
    ]
    values = zip(measures(*files["pool"]), measures(*files["calibrated"]), strict=True)
    for (figure, unit, *reference), row in zip(named, values, strict=True):
        yield figure, unit, *row, *reference


def _share(flags: pd.Series, weights: Floats | pd.Series) -> float:
    return weighted_sum(flags, weights) / weights.sum() if weights.any() else np.nan


def wage_percentiles(pairs: pd.DataFrame, weights: Floats) -> pd.DataFrame:
    sides = {
        side: np.percentile(
            pairs[side], PERCENTILES, weights=weights[pairs.index], method="inverted_cdf"
        )
        for side in ("survey", "clone")
    }
    return pd.DataFrame({"percentile": PERCENTILES, **sides}).round({"survey": -3, "clone": -3})
