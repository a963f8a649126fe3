"""Household surveys, read into tax units and persons."""

from taxfuse.sources.survey.load import load_survey, read_waves, survey_files

__all__ = ["load_survey", "read_waves", "survey_files"]
