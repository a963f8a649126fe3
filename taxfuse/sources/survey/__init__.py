"""Household surveys, read into tax units and persons."""

from taxfuse.sources.survey.load import load_survey, survey_files

__all__ = ["load_survey", "survey_files"]
