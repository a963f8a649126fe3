"""Where a file is weakest: the worst case of each comparison, largest first."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from taxfuse.release.wording import dollars, percent
from taxfuse.report.figures import leg_name, ratio
from taxfuse.stages import Evidence

LARGE_LEG = 10e9


@dataclass(frozen=True)
class Weakness:
    size: float
    """A relative miss, or a share."""
    figure: str
    subject: str
    text: str
    section: str


def weaknesses(evidence: Evidence, targets: pd.DataFrame) -> list[Weakness]:
    found = [
        *_bands(evidence.bands),
        *_legs(evidence.legs),
        *_states(evidence.states),
        *_targets(targets),
    ]
    return sorted(found, key=lambda weakness: -abs(weakness.size))


def _worst(table: pd.DataFrame, sizes: pd.Series) -> Iterator[tuple[pd.Series, float]]:
    """The row with the largest size, unless none has one."""
    if sizes.notna().any():
        position = int(sizes.abs().argmax())
        yield table.iloc[position], sizes.iloc[position]


def _miss(size: float, subject: str, text: str, section: str) -> Weakness:
    return Weakness(size, percent(size, "+"), subject, text, section)


def _bands(bands: pd.DataFrame) -> Iterator[Weakness]:
    for band, miss in _worst(bands, ratio(bands["pool_returns"], bands["soi_returns"]) - 1):
        left = percent(band["calibrated_returns"] / band["soi_returns"] - 1, "+")
        text = f"The band furthest from SOI before calibration. The final weights leave {left}."
        yield _miss(miss, f"Returns with AGI {band['band']}", text, "income")


def _legs(legs: pd.DataFrame) -> Iterator[Weakness]:
    large = legs[legs["donor"].abs() >= LARGE_LEG]
    among = f"Of the legs above {dollars(LARGE_LEG)}"
    for stage, which in (
        ("calibrated", "furthest from the donor in the published file"),
        ("raw", "that the raw draw missed most, before any repair"),
    ):
        for leg, miss in _worst(large, ratio(large[stage], large["donor"]) - 1):
            text = f"{among}, the one {which}: {dollars(leg[stage])} for {dollars(leg['donor'])}."
            yield _miss(miss, leg_name(leg["item"], leg["sign"]).capitalize(), text, "items")


def _states(states: pd.DataFrame) -> Iterator[Weakness]:
    for state, share in _worst(states, states["calibrated_top_share"]):
        text = "One record holds this share of the state's AGI above $1M a return."
        yield Weakness(share, percent(share), f"Top incomes in {state['state']}", text, "states")


def _targets(targets: pd.DataFrame) -> Iterator[Weakness]:
    for target, miss in _worst(targets, targets["error_after"]):
        text = f"The worst miss among the {len(targets):,} calibration targets."
        yield _miss(miss, target["name"], text, "weights")
