"""Every gate as a blocking asset check, so that a new gate needs no code here."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import dagster as dg
import numpy as np

from assets.declare import RunSettings, discreet
from taxfuse.gates import Gate, GateResult, all_gates

RELEASE = "release"


class GatesFailed(dg.Failure):
    """Stops the run, and says which gates failed and why."""

    def __init__(self, gates: list[GateResult], report: Path | None = None) -> None:
        self.gates, self.report = gates, report
        super().__init__(
            f"Release withheld. Failed gates: {', '.join(gate.name for gate in gates)}.",
            {f"{gate.name}: {key}": text for gate in gates for key, text in gate.failures.items()}
            | ({} if report is None else {"report": dg.MetadataValue.path(report)}),
            allow_retries=False,
        )


def check_spec(gate: Gate, reads: Iterable[str] = ()) -> dg.AssetCheckSpec:
    return dg.AssetCheckSpec(
        gate.name,
        asset=gate.asset,
        description=gate.description,
        additional_deps=sorted(set(reads) - {gate.asset}),
        blocking=True,
    )


def check_result(gate: Gate, result: GateResult) -> dg.AssetCheckResult:
    return dg.AssetCheckResult(
        asset_key=gate.asset,
        check_name=gate.name,
        passed=result.passed,
        description=result.summary,
        metadata={
            **{name: _plain(figure) for name, figure in result.figures.items()},
            "status": result.status,
            **{f"failed: {subject}": problem for subject, problem in result.failures.items()},
            **{f"waived: {subject}": reason for subject, reason in result.waived.items()},
        },
    )


def gates_on(asset: str) -> list[Gate]:
    return [gate for gate in all_gates() if gate.asset == asset]


def selected(gates: list[Gate], keys: Iterable[dg.AssetCheckKey]) -> list[Gate]:
    names = {key.name for key in keys}
    return [gate for gate in gates if gate.name in names]


def stage_checks() -> list[dg.AssetChecksDefinition]:
    """One step for each asset's gates. Those on the release run while it is assembled."""
    gated = sorted({gate.asset for gate in all_gates()} - {RELEASE})
    return [_checks_on(asset) for asset in gated]


def _checks_on(asset: str) -> dg.AssetChecksDefinition:
    gates = gates_on(asset)
    inputs = sorted({asset, *(name for gate in gates for name in gate.inputs)} - {"settings"})

    @dg.multi_asset_check(
        name=f"{asset}_gates",
        specs=[check_spec(gate, inputs) for gate in gates],
        ins={name: dg.AssetIn(name) for name in inputs},
        can_subset=True,
    )
    def checks(
        context: dg.AssetCheckExecutionContext, settings: RunSettings, **stages: Any
    ) -> Iterator[dg.AssetCheckResult]:
        chosen = selected(gates, context.selected_asset_check_keys)
        with discreet():
            results = [gate.run({**stages, "settings": settings}) for gate in chosen]
        yield from map(check_result, chosen, results)
        if failed := [result for result in results if not result.passed]:
            raise GatesFailed(failed)

    return checks


def _plain(figure: float | int | str) -> Any:
    """Dagster cannot store NumPy's numbers, and shows every digit of a float."""
    plain = np.asarray(figure).item()
    return float(f"{plain:.4g}") if isinstance(plain, float) else plain
