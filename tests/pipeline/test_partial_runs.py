"""Materializing some assets reuses the stored ones, and can never publish a mixture."""

import dagster as dg
import pandas as pd
import pytest

from assets.release import STAGES
from pipeline.config import load_config
from resources.fingerprint import fingerprint
from resources.stages import ParquetStages
from taxfuse.errors import InputError
from taxfuse.stages import Draws
from tests.pipeline.faults import halve_survey_wages
from tests.pipeline.inputs import append
from tests.pipeline.running import failure_of, hashes, latest, materialize, releases


def test_a_rebuilt_stage_reuses_the_stored_ones_and_publishes_the_same_bytes(built, out):
    first = latest(out)
    stored = out / "stages" / "clone_predictions" / "units.parquet"
    written = stored.stat().st_mtime_ns

    assert materialize(built.settings, out, "finalized_export").success
    assert materialize(built.settings, out, "release").success

    assert stored.stat().st_mtime_ns == written
    assert latest(out) != first
    assert hashes(out) == hashes(built.out)


def test_release_alone_runs_the_gates_again(built, out):
    before = latest(out), releases(out)
    halve_survey_wages(out)

    result = materialize(built.settings, out, "release")

    assert "Release withheld" in failure_of(result)
    assert "parity" in failure_of(result)
    assert result.asset_materializations_for_node("release") == []
    assert (latest(out), releases(out)) == before
    assert sorted(p.name for p in (out / "withheld").iterdir()) == ["manifest.json", "report.html"]


def test_a_failed_check_stops_the_stages_after_it(built, out):
    weights = out / "stages" / "recipient_frame" / "units.parquet"
    units = pd.read_parquet(weights)
    units.assign(weight=2 * units["weight"]).to_parquet(weights)

    result = materialize(built.settings, out, "finalized_export", "calibrated_weights")

    failed = [
        check.check_name for check in result.get_asset_check_evaluations() if not check.passed
    ]
    assert "conservation" in failed
    assert result.asset_materializations_for_node("calibrated_weights") == []


def test_release_refuses_a_stage_built_with_other_settings(built, out):
    first = latest(out)
    assert materialize(built.settings, out, "donor_frame", seed=1).success

    refusal = failure_of(materialize(built.settings, out, "release"))

    assert "donor_frame (setting seed)" in refusal
    assert "finalized_export" not in refusal.rpartition("These stages")[2].splitlines()[0]
    assert latest(out) == first


def test_a_stage_stays_stale_when_its_stale_parent_is_put_right(built, out):
    assert materialize(built.settings, out, "puf_arrays", seed=1).success
    assert materialize(built.settings, out, "donor_frame").success
    assert materialize(built.settings, out, "puf_arrays").success

    assert "donor_frame (setting seed)" in failure_of(materialize(built.settings, out, "release"))


def test_release_refuses_stages_from_another_input(settings, out):
    append(settings.with_name("pppub24.csv"), "")

    assert "survey files" in failure_of(materialize(settings, out, "release"))


def test_a_new_waiver_makes_no_stage_stale(built):
    settings = load_config(built.settings, waivers={"parity": "A reason."}).settings
    stages = ParquetStages(built.out / "stages", fingerprint(settings))

    stages.refuse_mixed(STAGES)
    stages.fingerprint["code"] = "edited"
    with pytest.raises(InputError, match=r"survey_persons \(code\)"):
        stages.refuse_mixed(STAGES)


def test_a_stage_that_was_cut_short_counts_as_absent(built, out):
    (out / "stages" / "donor_frame" / "stamp.json").unlink()

    refusal = failure_of(materialize(built.settings, out, "clone_predictions"))

    assert "donor_frame is not in" in refusal


def test_a_step_that_changes_its_input_changes_nobody_elses(tmp_path):
    stages, key = ParquetStages(tmp_path, {}), dg.AssetKey("draws")
    draws = Draws(pd.DataFrame({"amount": [1.0, 2.0]}), {})
    stages.handle_output(dg.build_output_context(asset_key=key), draws)

    for reader in (stages, ParquetStages(tmp_path, {})):
        lent = reader.load_input(dg.build_input_context(asset_key=key)).units
        lent.loc[0, "amount"] = 9.0
        lent["added"] = 0
        again = reader.load_input(dg.build_input_context(asset_key=key)).units
        assert again.to_dict("list") == {"amount": [1.0, 2.0]}
