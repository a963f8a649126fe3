"""The Census Bureau's raw CPS Annual Social and Economic Supplement, 2019 onward."""

from taxfuse.sources.survey.asec.files import recognises
from taxfuse.sources.survey.asec.reader import NAME, read

__all__ = ["NAME", "read", "recognises"]
