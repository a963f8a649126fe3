"""The default inputs, for benchmarks of the imputer."""

from taxfuse.frames.donor import donor_frame
from taxfuse.frames.predictors import shared_predictors
from taxfuse.frames.recipient import recipient_frame
from taxfuse.settings import Settings
from taxfuse.sources.donor import load_donor
from taxfuse.sources.survey import load_survey


def default_frames():
    """The synthetic donor's returns, the survey's filers, the predictors and the targets."""
    settings = Settings()
    donors = donor_frame(load_donor(settings), settings)
    recipients = recipient_frame(load_survey(settings), settings)
    filers = recipients.units[recipients.units["is_filer"]].reset_index(drop=True)
    targets = settings.catalogue().imputed
    return donors.units, filers, shared_predictors(recipients, donors), targets
