"""`report.html`: one self-contained page of aggregates that says how far to trust a release."""

from taxfuse.report.page import render

__all__ = ["render"]
