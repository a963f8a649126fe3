"""`evidence`: aggregates that show how the pool compares with its sources and with SOI."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from taxfuse.arrays import Floats, leg, weighted_sum
from taxfuse.catalogue import Catalogue
from taxfuse.evidence.income import bands, income_figures, states
from taxfuse.evidence.legs import legs
from taxfuse.evidence.wages import wage_figures, wage_pairs, wage_percentiles
from taxfuse.evidence.weighted import Weighted, filers
from taxfuse.frames.predictors import has_earnings
from taxfuse.frames.rank import rank_share
from taxfuse.pool.legs import FEWEST_DONORS_SHOWN, can_be_shown, clone_weights, leg_total
from taxfuse.pool.tail import MILLION, TOP_BAND_FLOOR, band_label, state_excess
from taxfuse.settings import Settings
from taxfuse.soi import by_band, figures
from taxfuse.soi.series import series_values
from taxfuse.stages import Calibration, Draws, Evidence, Frame, Pool


def evidence(
    recipient_frame: Frame,
    donor_frame: Frame,
    clone_predictions: Draws,
    finalized_export: Pool,
    calibrated_weights: Calibration,
    settings: Settings,
) -> Evidence:
    survey, donors, units = recipient_frame.units, donor_frame.units, finalized_export.tax_unit
    files = {
        "donor": Weighted(donors, donors["weight"].to_numpy()),
        "survey": filers(survey, survey["weight"]),
        "pool": filers(units, units["design_weight"]),
        "calibrated": filers(units, calibrated_weights.weight_of(units)),
    }
    comparable = finalized_export.survey.scope != "partial"
    soi_year = (
        settings.year if comparable and settings.year in figures()["year"].to_numpy() else None
    )
    pairs = wage_pairs(units, survey)
    headline = [*income_figures(files, soi_year, settings), *wage_figures(pairs, files)]
    columns = ["figure", "unit", "pool", "calibrated", "reference", "reference_source"]
    return Evidence(
        headline=pd.DataFrame(headline, columns=columns),
        bands=bands(files, soi_year),
        legs=legs(files, clone_predictions.units, finalized_export, settings.catalogue()),
        wages=wage_percentiles(pairs, files["pool"].weights),
        states=states(files, calibrated_weights.targets),
    )
