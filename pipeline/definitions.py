"""The graph, its resources, the `build` job and the nightly schedule, assembled."""

import os
from pathlib import Path

import dagster as dg

from assets import pool, release, replicates, sources
from assets.checks import stage_checks
from pipeline.config import Config, load_config
from pipeline.environment import CONFIG_VARIABLE, OUT_VARIABLE
from pipeline.nightly import failure_notifier, nightly_schedule
from pipeline.progress import progress_logger
from resources.settings import SettingsResource
from resources.stages import parquet_stages

BUILD = dg.define_asset_job("build", description="Every stage and gate, then the release.")


def assemble(
    config: Config, executor: dg.ExecutorDefinition = dg.in_process_executor
) -> dg.Definitions:
    """`config` gives the launchpad's defaults. Steps share a process, to start at once."""
    return dg.Definitions(
        assets=dg.load_assets_from_modules([sources, pool, replicates, release]),
        asset_checks=stage_checks(),
        jobs=[BUILD],
        schedules=[nightly_schedule(BUILD, config.nightly, config_from_environment)],
        sensors=[failure_notifier(config.nightly)],
        resources={
            "settings": SettingsResource(**config.settings.model_dump()),
            "store": config.store,
            "cluster": config.cluster,
            "io_manager": parquet_stages,
        },
        executor=executor,
        loggers={"console": dg.colored_console_logger, "progress": progress_logger},
    )


def config_from_environment() -> Config:
    path = os.environ.get(CONFIG_VARIABLE)
    return load_config(Path(path) if path else None, os.environ.get(OUT_VARIABLE) or None)


def build_job() -> dg.JobDefinition:
    """The job with default settings, for a caller that brings its own run config."""
    return assemble(Config()).resolve_job_def(BUILD.name)


@dg.definitions
def defs() -> dg.Definitions:
    return assemble(config_from_environment())
