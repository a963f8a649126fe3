"""The survey that the settings name."""

from pathlib import Path

from taxfuse.settings import Settings
from taxfuse.sources.survey import cps
from taxfuse.sources.survey.sample import sample_households
from taxfuse.stages import Population


def load_survey(settings: Settings) -> Population:
    """The survey at `settings.year`, cut to `settings.sample` of its households."""
    population = cps.read(settings, settings.year)
    return sample_households(population, settings.sample, settings.seed)


def survey_files(settings: Settings) -> list[Path]:
    """Every file that `load_survey` reads."""
    return cps.files()
