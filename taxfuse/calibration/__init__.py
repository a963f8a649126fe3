"""Choose one weight for each pooled household so that the pool meets published totals."""

from taxfuse.calibration.stage import calibrate
from taxfuse.calibration.targets import soi_targets

__all__ = ["calibrate", "soi_targets"]
