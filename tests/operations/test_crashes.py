"""Kills, a full disk and simultaneous builds never spoil what `latest.json` names."""

import random
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import pytest

from taxfuse.release import open_release
from tests.operations.processes import started, wait_for
from tests.pipeline.running import TAXFUSE, hashes, invoke, latest, releases, run

pytestmark = pytest.mark.operations

KILLS_AT_RANDOM, KILLS_WHILE_STAGING, KILLS_WHILE_PUBLISHING = 16, 6, 8

# Publishing is over too soon to aim at from outside. This build kills itself at a given file
# operation, counted from the rename that begins it.
DIES_WHILE_PUBLISHING = """
import os, signal, sys
left, publishing = int(sys.argv.pop(1)), False
def count(event, arguments):
    global left, publishing
    publishing |= event == "os.rename" and ".staging" in str(arguments[0])
    if publishing and event in ("open", "os.rename", "shutil.rmtree"):
        if not left:
            os.kill(os.getpid(), signal.SIGKILL)
        left -= 1
sys.addaudithook(count)
from pipeline.cli import app
app()
"""


def test_thirty_kills_leave_a_complete_release_and_nothing_to_clean_up(built, out, tmp_path):
    build = ["build", "--config", built.settings, "--out", out]
    rng, log, expected = random.Random(0), tmp_path / "builds.log", hashes(out)
    began = time.monotonic()
    assert run(*build).returncode == 0
    duration = time.monotonic() - began

    def check():
        assert hashes(out) == expected
        for name in releases(out):
            open_release(out / "releases" / name)

    def kill_after(ready, longest):
        """A build that ends before its kill does not count, and is tried again sooner."""
        while True:
            with started([TAXFUSE, *build], log) as process:
                wait_for(lambda: ready() or process.poll() is not None, every=0.02)
                with suppress(subprocess.TimeoutExpired):
                    process.wait(rng.uniform(0, longest))
            check()
            if process.returncode == -signal.SIGKILL:
                return
            assert process.returncode == 0, log.read_text()
            longest /= 2

    for _ in range(KILLS_AT_RANDOM):
        kill_after(lambda: True, duration)

    def staging_since(start):
        with suppress(FileNotFoundError):
            return (out / ".staging" / "release" / "person.parquet").stat().st_mtime > start

    for _ in range(KILLS_WHILE_STAGING):
        start = time.time()
        kill_after(lambda start=start: staging_since(start), duration / 10)

    outcomes = set()
    for operation in range(KILLS_WHILE_PUBLISHING):
        before = releases(out), latest(out)
        with started(
            [sys.executable, "-c", DIES_WHILE_PUBLISHING, operation, *build], log
        ) as dying:
            assert dying.wait() == -signal.SIGKILL, log.read_text()
        check()
        outcomes.add((releases(out) != before[0], latest(out) != before[1]))
    assert outcomes == {(False, False), (True, False), (True, True)}

    before = latest(out)
    assert run(*build).returncode == 0
    assert latest(out) != before
    check()
    assert not (out / ".staging").exists()


def test_an_interrupted_build_exits_quietly(built, out, tmp_path):
    log = tmp_path / "build.log"

    with started([TAXFUSE, "build", "--config", built.settings, "--out", out], log) as process:
        wait_for(lambda: "survey_persons" in log.read_text(), every=0.02)
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130

    assert "Traceback" not in log.read_text()
    assert latest(out) == latest(built.out)


@contextmanager
def small_disk(folder):
    """A file system of 64 MB at `folder`, in a namespace of its own, which needs no root.

    Yields its path from outside, and a function that runs the command line inside.
    """
    private = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or subprocess.run([*private, "true"]).returncode:
        pytest.skip("this system gives no private mounts")
    folder.mkdir()
    script = 'mount -t tmpfs -o size=64m tmpfs "$0" && mkdir "$0/ready" && exec sleep 3600'
    with started([*private, "sh", "-c", script, folder], folder.with_suffix(".log")) as holder:
        disk = Path(f"/proc/{holder.pid}/root{folder}")
        wait_for(lambda: holder.poll() is not None or (disk / "ready").exists())
        if holder.poll() is not None:
            pytest.skip("this system gives no private mounts")
        enter = ["nsenter", "--target", holder.pid, "--user", "--mount", "--preserve-credentials"]
        yield disk, partial(run, through=enter)


@pytest.mark.parametrize("filling", ["stages", "release"])
def test_a_full_disk_spoils_nothing(filling, built, tmp_path):
    with small_disk(tmp_path / "disk") as (disk, run_inside):
        out = shutil.copytree(built.out, disk / "out")
        build = ["build", "--config", built.settings, "--out", tmp_path / "disk" / "out"]
        if filling == "stages":
            shutil.rmtree(out / "stages")
        half_a_release = sum(path.stat().st_size for path in (out / latest(out)).iterdir()) // 2
        (disk / "ballast").write_bytes(bytes(shutil.disk_usage(disk).free - half_a_release))

        full = run_inside(*build)

        assert full.returncode == 2, full.stdout
        assert "No space left" in full.stdout
        assert ("s  evidence" in full.stdout) == (filling == "release")
        assert releases(out) == releases(built.out)
        assert hashes(out) == hashes(built.out)

        (disk / "ballast").unlink()
        assert run_inside(*build).returncode == 0
        assert latest(out) != latest(built.out)
        assert hashes(out) == hashes(built.out)


def test_simultaneous_builds_take_turns_and_both_publish(built, tmp_path):
    out, alone, log = tmp_path / "out", tmp_path / "alone", tmp_path / "builds.log"
    build = ["build", "--config", built.settings]

    with (
        started([TAXFUSE, *build, "--out", out, "--seed", 0], log) as first,
        started([TAXFUSE, *build, "--out", out, "--seed", 1], log) as second,
    ):
        assert (first.wait(), second.wait()) == (0, 0), log.read_text()

    assert "Waiting for another build" in log.read_text()
    assert invoke(*build, "--out", alone, "--seed", 1).exit_code == 0
    folders = [out / "releases" / name for name in releases(out)]
    by_seed = {open_release(folder).manifest.seed: hashes(folder) for folder in folders}
    assert by_seed == {0: hashes(built.out), 1: hashes(alone)}
    assert by_seed[0] != by_seed[1]
    assert out / latest(out) == folders[-1]
