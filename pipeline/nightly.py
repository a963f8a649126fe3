"""The schedule that rebuilds when something has changed, and the notice of a failed night."""

import json
from collections.abc import Callable
from datetime import timedelta
from typing import Any
from urllib.request import Request, urlopen

import dagster as dg

from pipeline.config import Config, Nightly
from resources.fingerprint import differences, fingerprint
from taxfuse.errors import InputError

NIGHTLY = "nightly"
CHANGED_TAG = "taxfuse/changed"
WEBHOOK_SECONDS = 30
# A run that a power cut left marked as started must not hold back later nights.
LONGEST_BUILD = timedelta(hours=12)


def nightly_schedule(
    job: Any, nightly: Nightly, load: Callable[[], Config]
) -> dg.ScheduleDefinition:
    """`load` is called at each tick, so an edited settings file counts without a restart."""

    def tick(context: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        if _still_building(context):
            return dg.SkipReason("The last scheduled build is still running.")
        try:
            return decide(load())
        except (InputError, OSError) as error:
            notify(nightly.webhook, f"The nightly taxfuse build could not start. {error}")
            raise

    return dg.ScheduleDefinition(
        name=NIGHTLY,
        job=job,
        execution_fn=tick,
        cron_schedule=nightly.cron,
        execution_timezone=nightly.timezone,
        default_status=dg.DefaultScheduleStatus.RUNNING,
        description="Rebuilds when inputs, settings, code or libraries differ from the latest's.",
    )


def decide(config: Config) -> dg.RunRequest | dg.SkipReason:
    """Compare with the latest release, however it was built, so that undoing a change rebuilds."""
    current, latest = fingerprint(config.settings), config.store.latest_fingerprint()
    changed = ["there is no release yet"] if latest is None else differences(latest, current)
    if not changed:
        return dg.SkipReason(
            "Inputs, settings, code and library versions are those of the latest release in"
            f" {config.store.out}."
        )
    return dg.RunRequest(run_config=config.run_config(), tags={CHANGED_TAG: ", ".join(changed)})


def failure_notifier(nightly: Nightly) -> dg.SensorDefinition:
    @dg.run_failure_sensor(
        default_status=dg.DefaultSensorStatus.RUNNING, minimum_interval_seconds=10
    )
    def failed_night(context: dg.RunFailureSensorContext) -> None:
        """Tells the webhook in the settings, if there is one, that a scheduled build failed."""
        if CHANGED_TAG in context.dagster_run.tags:
            # Step names only: an error's text stays on this machine.
            steps = ", ".join(str(event.step_key) for event in context.get_step_failure_events())
            notify(
                nightly.webhook,
                f"The nightly taxfuse build failed{steps and f' at {steps}'}. The last good release"
                f" stands. See run {context.dagster_run.run_id} in Dagster.",
            )

    return failed_night


def notify(webhook: str | None, text: str) -> None:
    if webhook is not None:
        body = json.dumps({"text": text}).encode()
        request = Request(webhook, body, {"Content-Type": "application/json"})
        urlopen(request, timeout=WEBHOOK_SECONDS).close()


def _still_building(context: dg.ScheduleEvaluationContext) -> bool:
    unfinished = dg.RunsFilter(
        tags={"dagster/schedule_name": NIGHTLY},
        statuses=[dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED],
        created_after=context.scheduled_execution_time - LONGEST_BUILD,
    )
    return context.instance.get_runs_count(unfinished) > 0
