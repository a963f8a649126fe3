"""The schedule under the real daemon, ticking every minute."""

import dagster as dg
import pytest

from pipeline.nightly import CHANGED_TAG
from tests.operations.processes import wait_for
from tests.pipeline.running import hashes, latest, releases

pytestmark = pytest.mark.operations


def test_a_failed_night_keeps_the_last_release_and_tells_the_webhook(sites, built):
    [notice, *_] = wait_for(lambda: sites.notices)
    sites.stop()

    assert "failed at puf_arrays" in notice["text"]
    assert latest(sites.broken / "out") == latest(built.out)
    assert hashes(sites.broken / "out") == hashes(built.out)


def test_one_tick_builds_the_next_skips_and_a_changed_byte_builds_again(sites, built):
    out, survey = sites.sound / "out", sites.sound / "pppub24.csv"

    wait_for(lambda: "those of the latest release" in (sites.sound / "ui.log").read_text())
    assert len(releases(out)) == 1
    assert hashes(out) == hashes(built.out)

    first = latest(out)
    survey.write_bytes(survey.read_bytes().replace(b",200000,", b",200001,", 1))
    wait_for(lambda: latest(out) != first)

    assert hashes(out) != hashes(built.out)
    with dg.DagsterInstance.from_config(str(sites.sound / "home")) as instance:
        reasons = [run.tags[CHANGED_TAG] for run in instance.get_runs(ascending=True)]
    assert reasons == ["there is no release yet", "survey files"]
