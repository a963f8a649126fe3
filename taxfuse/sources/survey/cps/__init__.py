"""The CPS file inside the `taxcalc` package: three pooled ASEC years, already in tax units."""

from taxfuse.sources.survey.cps.reader import NAME, files, read, recognises

__all__ = ["NAME", "files", "read", "recognises"]
