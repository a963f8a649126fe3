"""The CPS file inside the `taxcalc` package: three pooled ASEC years, already in tax units."""

from taxfuse.sources.survey.cps.reader import files, read

__all__ = ["files", "read"]
