"""Stages built through the library, for benchmarks and tests."""

from taxfuse.calibration import calibrate, soi_targets
from taxfuse.evidence import evidence
from taxfuse.frames.donor import donor_frame
from taxfuse.frames.recipient import recipient_frame
from taxfuse.pool.draw import clone_predictions
from taxfuse.pool.finalize import finalized_export
from taxfuse.sources.donor import load_donor
from taxfuse.sources.survey import load_survey


def frames(settings, survey=None, donor=None):
    """The stages before the draw, by asset name."""
    survey = survey or load_survey(settings)
    return {
        "settings": settings,
        "survey_persons": survey,
        "recipient_frame": recipient_frame(survey, settings),
        "donor_frame": donor_frame(donor or load_donor(settings), settings),
    }


def pooled(settings, survey=None, donor=None):
    """The stages up to `finalized_export`, by asset name."""
    stages = frames(settings, survey, donor)
    recipients, donors = stages["recipient_frame"], stages["donor_frame"]
    draws = clone_predictions(recipients, donors, settings)
    pool = finalized_export(stages["survey_persons"], donors, draws, settings)
    return stages | {"clone_predictions": draws, "finalized_export": pool}


def built(settings, survey=None, donor=None):
    """Every stage before the release, by asset name."""
    stages, catalogue = pooled(settings, survey, donor), settings.catalogue()
    pool, targets = stages["finalized_export"], soi_targets(settings, catalogue)
    weights = calibrate(pool, targets, catalogue, settings)
    drawn = (stages["recipient_frame"], stages["donor_frame"], stages.pop("clone_predictions"))
    found = evidence(*drawn, pool, weights, settings)
    return stages | {"soi_targets": targets, "calibrated_weights": weights, "evidence": found}
