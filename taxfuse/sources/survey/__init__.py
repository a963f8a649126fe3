"""Household surveys, read into tax units and persons."""

from taxfuse.sources.survey.load import is_survey, load_survey, read_waves, survey_files

__all__ = ["is_survey", "load_survey", "read_waves", "survey_files"]
