"""When the schedule builds, and who hears of a failure."""

from datetime import UTC, datetime

import dagster as dg
import pytest

from pipeline.config import Nightly, load_config
from pipeline.definitions import BUILD
from pipeline.nightly import CHANGED_TAG, decide, nightly_schedule
from resources import fingerprint
from taxfuse.errors import InputError
from tests.pipeline.webhook import webhook_server


def changes(settings, out, **options):
    return decide(load_config(settings, str(out), **options)).tags[CHANGED_TAG]


def test_an_unchanged_night_is_skipped_with_its_reason(built):
    skipped = decide(load_config(built.settings, str(built.out)))

    assert "those of the latest release" in skipped.skip_message


def test_a_night_builds_and_says_what_changed(built, tmp_path, monkeypatch):
    assert changes(built.settings, tmp_path) == "there is no release yet"
    assert changes(built.settings, built.out, seed=1) == "setting seed"

    monkeypatch.setattr("taxfuse.release.provenance.version", lambda name: "0")
    assert "pandas version" in changes(built.settings, built.out)


@pytest.mark.parametrize("package", ["pipeline", "assets", "resources", "taxfuse"])
def test_code_in_any_layer_counts(package, tmp_path, monkeypatch, built):
    monkeypatch.setattr(fingerprint, "_ROOT", tmp_path)
    settings = load_config(built.settings).settings
    before = fingerprint.fingerprint(settings)
    (tmp_path / package).mkdir()
    (tmp_path / package / "new.py").touch()

    assert fingerprint.differences(before, fingerprint.fingerprint(settings)) == ["code"]


def test_a_night_that_cannot_start_tells_the_webhook(tmp_path):
    with webhook_server() as (url, notices):
        schedule = nightly_schedule(
            BUILD, Nightly(webhook=url), lambda: load_config(donor=tmp_path / "moved.h5")
        )
        with dg.DagsterInstance.local_temp(str(tmp_path)) as instance, pytest.raises(InputError):
            schedule.evaluate_tick(dg.build_schedule_context(instance, datetime.now(UTC)))

    assert "moved.h5" in notices[0]["text"]
    assert schedule.default_status == dg.DefaultScheduleStatus.RUNNING
