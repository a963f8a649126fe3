"""Publishing and pruning."""

import os
import shutil
from pathlib import Path

import fsspec
import pytest

from resources.store import ReleaseStore
from taxfuse.errors import InputError
from taxfuse.release import open_release
from tests.pipeline.running import hashes, invoke, latest, releases


@pytest.fixture
def publish(built):
    def again(store):
        with store.staging(print) as folder:
            shutil.copytree(built.out / latest(built.out), folder, dirs_exist_ok=True)
            return store.publish(folder, {"code": "same"})

    return again


def add_release(out, name):
    return shutil.copytree(out / latest(out), out / "releases" / name)


def test_files_reach_the_disk_before_the_pointer_names_them(tmp_path, publish, monkeypatch):
    steps = []
    replace = os.replace
    monkeypatch.setattr(os, "fsync", lambda file: steps.append(os.fstat(file).st_ino))
    monkeypatch.setattr(os, "replace", lambda *paths: (steps.append("point"), replace(*paths)))

    release = Path(publish(ReleaseStore(out=str(tmp_path))))

    before, after = steps[: steps.index("point")], steps[steps.index("point") :]
    for path in (*release.rglob("*"), release, release.parent, tmp_path / "latest.json"):
        assert path.stat().st_ino in before, path
    assert tmp_path.stat().st_ino in after


def test_what_a_crash_left_in_staging_does_not_reach_the_next_release(out, publish):
    (out / ".staging" / "release").mkdir(parents=True)
    (out / ".staging" / "release" / "half.parquet").touch()

    location = publish(ReleaseStore(out=str(out)))

    assert open_release(out).path == location
    assert not list(out.rglob("half.parquet"))


def test_a_remote_store_gets_releases_and_nothing_else(built, tmp_path, publish):
    url = f"memory://{tmp_path.name}"
    store = ReleaseStore(out=url, stages=str(tmp_path))

    location = publish(store)

    assert hashes(url) == hashes(built.out)
    assert store.latest_fingerprint() == {"code": "same"}
    filesystem, release = fsspec.url_to_fs(location)
    others = [path for path in filesystem.find(url) if not path.startswith(release)]
    assert others == [f"/{tmp_path.name}/latest.json"]


def test_stages_never_follow_releases_to_a_remote_store():
    assert ReleaseStore(out="memory://releases").stages_folder == Path("out/stages")
    with pytest.raises(InputError, match="local folder"):
        _ = ReleaseStore(stages="memory://stages").stages_folder


def test_a_damaged_latest_release_is_reported_rather_than_ignored(out):
    (out / latest(out) / "manifest.json").write_text("{")

    with pytest.raises(InputError, match=r"Remove .*latest\.json"):
        ReleaseStore(out=str(out)).latest()


def test_prune_keeps_the_latest_and_the_newest_before_it(out):
    current = Path(latest(out)).name
    for day in "1234":
        add_release(out, f"2020010{day}T000000Z-aaaaaa")
    (out / "releases" / "20200104T000000Z-aaaaaa" / "manifest.json").unlink()
    uploading = add_release(out, "29990101T000000Z-aaaaaa").name
    add_release(out, "for the paper")

    assert invoke("prune", "--keep", 2, "--out", out).output.count("Deleted") == 3
    assert releases(out) == ["20200103T000000Z-aaaaaa", current, uploading, "for the paper"]

    invoke("prune", "--keep", 1, "--out", out)
    assert releases(out) == [current, uploading, "for the paper"]
    open_release(out)


def test_prune_refuses_to_keep_nothing_or_to_guess(out, tmp_path):
    assert invoke("prune", "--keep", 0, "--out", out).exit_code == 2
    assert invoke("prune", "--out", out).exit_code == 2
    assert invoke("prune", "--keep", 1, "--out", tmp_path).exit_code == 2
    open_release(out)
