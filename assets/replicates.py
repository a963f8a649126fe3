"""Replicates, as one mapped step each. On a cluster they all run while the steps wait in turn."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import dagster as dg

from assets import metadata
from assets.checks import GatesFailed
from assets.declare import RunSettings, discreet
from resources.cluster import Workers
from resources.stages import ParquetStages
from taxfuse.exports import TAXCALC_FILE
from taxfuse.replicates import Replicates, combined, replicate

EXPORTS = "replicate_exports"
"""The folder among the stages that holds each replicate's Tax-Calculator file."""

INPUTS = ("survey_persons", "recipient_frame", "donor_frame", "soi_targets")
_INS = {name: dg.In() for name in INPUTS} | {"after": dg.In(dg.Nothing)}


@dg.op(ins=_INS, out=dg.DynamicOut(dg.Nothing))
def start_replicates(
    settings: RunSettings,
    cluster: dg.ResourceParam[Workers],
    io_manager: dg.ResourceParam[ParquetStages],
    **stages: Any,
) -> Iterator[dg.DynamicOutput[None]]:
    # The stored figures go with the files that they describe.
    io_manager.empty_folder("replicates")
    io_manager.empty_folder(EXPORTS)
    if numbers := range(1, settings.replicates + 1):
        cluster.start(replicate, numbers, *map(stages.get, INPUTS), settings)
    for number in numbers:
        yield dg.DynamicOutput(None, str(number))


@dg.op(ins=_INS)
@discreet()
def run_replicate(
    context: dg.OpExecutionContext,
    settings: RunSettings,
    cluster: dg.ResourceParam[Workers],
    io_manager: dg.ResourceParam[ParquetStages],
    **stages: Any,
) -> Replicates:
    number = int(str(context.get_mapping_key()))
    outcome = cluster.result(replicate, number, *map(stages.get, INPUTS), settings)
    if outcome.failed:
        raise GatesFailed(outcome.failed)
    io_manager.save_file(f"{EXPORTS}/{number}", TAXCALC_FILE, outcome.taxcalc_file)
    return outcome.figures


@dg.op
def gather_replicates(parts: list[Replicates], settings: RunSettings) -> dg.Output[Replicates]:
    gathered = combined(parts)
    return dg.Output(gathered, metadata=metadata.of_replicates(gathered, settings))


@dg.graph_asset(
    group_name="publication",
    kinds={"dask"},
    ins={name: dg.AssetIn() for name in INPUTS} | {"evidence": dg.AssetIn(dagster_type=dg.Nothing)},
)
def replicates(evidence: None, **stages: Any) -> Any:
    """The imputation and calibration again, each time with a new seed and a resampled donor."""
    started = start_replicates(after=evidence, **stages)
    return gather_replicates(started.map(lambda one: run_replicate(after=one, **stages)).collect())


def copy_exports(stages: ParquetStages, count: int, release: Path) -> None:
    for number in map(str, range(1, count + 1)):
        (folder := release / "replicates" / number).mkdir(parents=True)
        shutil.copyfile(stages.folder / EXPORTS / number / TAXCALC_FILE, folder / TAXCALC_FILE)
