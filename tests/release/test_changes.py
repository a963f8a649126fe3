from dataclasses import replace

import pytest

from taxfuse.errors import InputError
from taxfuse.gates.drift import drift
from taxfuse.release import describe, diff, find_release
from taxfuse.release.changes import measure_drift
from taxfuse.release.manifest import Total
from taxfuse.release.provenance import code_fingerprint
from tests.release.building import build
from tests.release.stages import DONOR, made_up_stages


@pytest.fixture(scope="module")
def before(published):
    manifest = find_release(published).manifest
    return manifest.model_copy(update={"totals": {"wages": Total(value=100, noise=3)}})


def judged(before, wages, settings=None, **changes):
    totals = {} if wages is None else {"wages": Total(value=wages, noise=3)}
    changes |= {"totals": totals, "settings": before.settings | (settings or {})}
    return drift(measure_drift(before, before.model_copy(update=changes)))


def test_a_first_build_has_nothing_to_drift_from():
    assert not drift(None).applies


@pytest.mark.parametrize(
    ("wages", "fails"),
    [(100, False), (104, False), (106, True), (-100, True), (None, True), (float("nan"), True)],
)
def test_with_nothing_changed_any_large_move_fails(before, wages, fails):
    assert bool(judged(before, wages).failures) == fails


@pytest.mark.parametrize(
    "change", [{"settings": {"seed": 1}}, {"code": "other"}, {"libraries": {"numpy": "9"}}]
)
def test_new_draws_explain_only_noise(before, change):
    assert not judged(before, 112, **change).failures
    assert list(judged(before, 130, **change).failures) == ["wages"]


def test_a_changed_input_or_setting_explains_any_move(before):
    for finding, cause in [
        (judged(before, 200, {"year": 2024}), "year"),
        (judged(before, 200, inputs=before.inputs | {"donor/puf.h5": "c"}), "donor files"),
    ]:
        assert not finding.failures
        assert cause in finding.summary


def test_a_renamed_file_a_waiver_or_replicates_explain_nothing(before):
    inputs = {name.replace("puf.h5", "copy.h5"): sha for name, sha in before.inputs.items()}
    settings = {"donor": "copy.h5", "waivers": {"other": "why"}, "replicates": 4}
    assert judged(before, 110, settings, inputs=inputs).failures


def test_a_build_records_its_drift_and_fails_on_a_planted_fault(published, tmp_path):
    previous = find_release(published).manifest
    manifest = build(tmp_path, made_up_stages(wage_factor=2.0), previous, page="")
    assert set(manifest.failed[0].failures) == {"agi", "employment_income"}
    assert manifest.drift.since == previous.created


def test_diff_lists_what_changed_largest_first(published, tmp_path):
    donor = replace(DONOR, files={"puf.h5": "c" * 64})
    stages = made_up_stages(donor=donor, wage_factor=1.5, seed=7)
    build(tmp_path, stages, find_release(published).manifest, page="report")
    difference = diff(published, tmp_path)
    assert [change.name for change in difference.inputs] == ["donor/puf.h5"]
    assert [(c.name, c.before, c.after) for c in difference.settings] == [("seed", 0, 7)]
    assert [change.name for change in difference.gates] == ["drift"]
    sizes = {move.total: move.change for move in difference.totals}
    assert set(sizes) == {"agi", "employment_income"}
    assert list(sizes.values()) == sorted(sizes.values(), reverse=True)
    assert "household.parquet" not in difference.files
    text = describe(difference)
    assert "seed: 0 -> 7" in text
    assert "+50.00%" in text


def test_diff_finds_nothing_between_copies_and_refuses_a_damaged_one(published, folder):
    assert not any(dict(diff(published, folder)).values())
    (folder / "tax_unit.parquet").write_bytes(b"")
    with pytest.raises(InputError, match=r"tax_unit\.parquet"):
        diff(published, folder)


def test_the_code_fingerprint_follows_content_and_not_place(tmp_path):
    for place, code in (("a", "x = 1"), ("b", "x = 1"), ("c", "x = 2")):
        (tmp_path / place).mkdir()
        (tmp_path / place / "module.py").write_text(code)
        (tmp_path / place / "module.pyc").write_text(place)
    a, b, c = (code_fingerprint(tmp_path / place) for place in "abc")
    assert a == b != c
