import pytest

from taxfuse.errors import InputError
from taxfuse.settings import Settings
from taxfuse.sources.donor import load_donor
from taxfuse.sources.survey import load_survey
from tests.pipeline.inputs import write_donor, write_survey


def test_a_survey_given_as_the_donor_is_named_as_one(tmp_path):
    with pytest.raises(InputError, match="is a survey, not a PUF"):
        load_donor(Settings(donor=str(write_survey(tmp_path / "pppub24.csv"))))


def test_a_donor_given_as_the_survey_is_pointed_to_its_option(tmp_path):
    with pytest.raises(InputError, match="goes with --donor"):
        load_survey(Settings(survey=[str(write_donor(tmp_path / "puf_2023.h5"))]))
