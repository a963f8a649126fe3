"""Replicates on a real scheduler."""

import pytest

from tests.operations.cluster import cluster
from tests.operations.processes import started, wait_for
from tests.pipeline.inputs import append
from tests.pipeline.running import TAXFUSE, failure_of, hashes, invoke, materialize

pytestmark = pytest.mark.operations


def running(client):
    return sum(client.run(lambda dask_worker: len(dask_worker.state.executing)).values())


def donor_tables_in_memory(client):
    def count():
        import gc

        import pandas as pd

        gc.collect()
        return sum(type(held) is pd.DataFrame and "held_out" in held for held in gc.get_objects())

    return sum(client.run(count).values())


def forgets_the_donor(client):
    wait_for(lambda: not client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks)))
    wait_for(lambda: not donor_tables_in_memory(client))


def test_two_workers_match_one_process_though_one_is_killed(settings, out, tmp_path, monkeypatch):
    build = ["build", "--config", settings, "--replicates", 4, "--out"]
    log = tmp_path / "build.log"
    assert invoke(*build, tmp_path / "alone").exit_code == 0

    def wait_until_both_work(process):
        wait_for(lambda: process.poll() is not None or running(client) == 2, every=0.05)
        assert process.poll() is None, log.read_text()

    with cluster(tmp_path) as (lines, client, workers):
        append(settings, *lines)
        with started([TAXFUSE, *build, tmp_path / "killed"], log) as process:
            wait_until_both_work(process)
            assert donor_tables_in_memory(client)
        forgets_the_donor(client)

        with started([TAXFUSE, *build, tmp_path / "together"], log) as process:
            wait_until_both_work(process)
            workers["a"].kill()
            assert process.wait() == 0, log.read_text()
        forgets_the_donor(client)
        assert not list((tmp_path / "scratch").rglob("storage/*"))

        monkeypatch.setattr("taxfuse.release.provenance.version", lambda library: "0")
        refused = materialize(settings, out, "replicates", replicates=1)
        assert "another version" in failure_of(refused)

    assert "replicates/4/taxcalc.csv.gz" in hashes(tmp_path / "together")
    assert hashes(tmp_path / "together") == hashes(tmp_path / "alone")
