"""What a gate is, and what it returns."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from taxfuse.stages import GateResult


@dataclass(frozen=True)
class Finding:
    """A gate's verdict. Its text and figures are aggregates, never a donor's amounts."""

    summary: str
    """One sentence with the main figure."""
    failures: dict[str, str] = field(default_factory=dict)
    """What is wrong, keyed by its subject: an item, a band or a state."""
    figures: dict[str, float | int | str] = field(default_factory=dict)
    applies: bool = True


@dataclass(frozen=True)
class Gate:
    """A function whose parameters are named after the assets it reads, or `settings`."""

    asset: str
    judge: Callable[..., Finding]

    @property
    def name(self) -> str:
        return self.judge.__name__

    @property
    def description(self) -> str:
        return inspect.getdoc(self.judge) or ""

    @property
    def inputs(self) -> list[str]:
        return list(inspect.signature(self.judge).parameters)

    def run(self, available: Mapping[str, Any]) -> GateResult:
        finding = self.judge(**{name: available[name] for name in self.inputs})
        return _after_waivers(self.name, finding, available["settings"].waivers)


GATES: list[Gate] = []

Judge = TypeVar("Judge", bound=Callable[..., Finding])


def gate(asset: str) -> Callable[[Judge], Judge]:
    """Declare a gate, shown as a check on `asset` and run again before publishing."""

    def declare(judge: Judge) -> Judge:
        GATES.append(Gate(asset, judge))
        return judge

    return declare


def _after_waivers(name: str, finding: Finding, waivers: Mapping[str, str]) -> GateResult:
    """A waiver is keyed `gate` or `gate:subject`. One that excuses nothing is itself a failure."""
    failures, waived = dict(finding.failures), dict[str, str]()
    for key, reason in waivers.items():
        waived_gate, _, subject = key.partition(":")
        if waived_gate != name:
            continue
        excused = [failed for failed in finding.failures if subject in ("", failed)]
        if not reason.strip():
            failures[f"waiver {key}"] = "has no written reason"
        elif not excused:
            failures[f"waiver {key}"] = "is no longer needed; remove it"
        else:
            waived |= dict.fromkeys(excused, reason)
    failures = {subject: text for subject, text in failures.items() if subject not in waived}
    result = GateResult(name, "passed", finding.summary, finding.figures, failures, waived)
    if failures:
        return replace(result, status="failed")
    if waived:
        return replace(result, status="waived")
    return result if finding.applies else replace(result, status="not applicable")
