"""The distribution of AGI, nationally and by state."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from taxfuse.arrays import Floats, leg, weighted_sum
from taxfuse.evidence.weighted import Weighted
from taxfuse.pool.legs import FEWEST_DONORS_SHOWN
from taxfuse.pool.tail import MILLION, TOP_BAND_FLOOR, band_label, state_excess
from taxfuse.settings import Settings
from taxfuse.soi import by_band, figures
from taxfuse.soi.series import series_values

GAINS = ("capital_gains", "capital_gain_distributions")


def bands(files: dict[str, Weighted], soi_year: int | None) -> pd.DataFrame:
    soi = by_band(soi_year or int(figures()["year"].max()), "agi").reset_index(drop=True)
    table = soi[["agi_low", "agi_high"]].assign(
        soi_returns=soi["returns"] if soi_year else np.nan,
        soi_agi=soi["amount"] if soi_year else np.nan,
    )
    table.insert(0, "band", list(map(band_label, soi["agi_low"], soi["agi_high"])))
    for name, (units, weights) in files.items():
        band = np.searchsorted(soi["agi_low"], units["agi"], side="right") - 1
        hidden = (np.bincount(band, minlength=len(soi)) < FEWEST_DONORS_SHOWN) & (name == "donor")
        for measure, values in (("returns", weights), ("agi", weights * units["agi"])):
            table[f"{name}_{measure}"] = np.where(
                hidden, np.nan, np.bincount(band, values, len(soi))
            )
    return table


def states(files: dict[str, Weighted], targets: pd.DataFrame) -> pd.DataFrame:
    table = pd.concat(
        [state_excess(*files[name]).add_prefix(f"{name}_") for name in ("pool", "calibrated")],
        axis=1,
    )
    top = targets[(targets["variable"] == "agi") & (targets["low"] == MILLION)]
    top = top[(top["high"] == np.inf) & (top["filing_status"] == "all")]
    amounts, returns = (
        top[top["measure"] == measure].set_index("state")["value"]
        for measure in ("amount", "returns")
    )
    return table.assign(
        target_excess=(amounts - MILLION * returns).reindex(table.index)
    ).reset_index()


def income_figures(
    files: dict[str, Weighted], soi_year: int | None, settings: Settings
) -> Iterator[tuple[object, ...]]:
    def measures(units: pd.DataFrame, weights: Floats) -> list[float]:
        agi = units["agi"].to_numpy()
        top = weights * (agi >= TOP_BAND_FLOOR)
        gains = sum(
            series_values(name, units, settings.catalogue(), settings.year) for name in GAINS
        )
        top_agi = weighted_sum(agi, top)
        gains_share = weighted_sum(leg(gains, "positive"), top) / top_agi if top_agi else np.nan
        millionaires = weighted_sum(agi >= MILLION, weights)
        return [weights.sum(), weighted_sum(agi, weights), millionaires, top_agi, gains_share]

    named = {
        "Returns": "count",
        "AGI": "dollars",
        "Returns with AGI of $1M and up": "count",
        "AGI of returns at $10M and up": "dollars",
        "Capital gains as a share of AGI at $10M and up": "share",
    }
    references = _soi_measures(soi_year) if soi_year else [np.nan] * len(named)
    values = zip(measures(*files["pool"]), measures(*files["calibrated"]), references, strict=True)
    for (figure, unit), row in zip(named.items(), values, strict=True):
        yield figure, unit, *row, "SOI" if soi_year else ""


def _soi_measures(year: int) -> list[float]:
    def from_floor(series: str, floor: float, column: str, sign: str) -> float:
        rows = by_band(year, series)
        return float(rows[column][(rows["agi_low"] >= floor) & (rows["sign"] == sign)].sum())

    top_agi = from_floor("agi", TOP_BAND_FLOOR, "amount", "net")
    return [
        from_floor("agi", -np.inf, "returns", "net"),
        from_floor("agi", -np.inf, "amount", "net"),
        from_floor("agi", MILLION, "returns", "net"),
        top_agi,
        sum(from_floor(series, TOP_BAND_FLOOR, "amount", "positive") for series in GAINS) / top_agi,
    ]
