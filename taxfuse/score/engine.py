"""Running Tax-Calculator on a file a piece at a time, so that memory does not grow with it."""

import io
from collections.abc import Iterator, Sequence
from copy import deepcopy
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
import taxcalc
from paramtools import ValidationError  # type: ignore[import-untyped]

from taxfuse.errors import InputError, name_some
from taxfuse.score.reform import Provisions

UNITS_AT_A_TIME = 65_536
# Records draws who claims refundable credits from this seed, row by row. Carrying one stream
# across the pieces gives the results of a run on the whole file.
CLAIM_SEED = 192837465


class Law:
    """One year's tax law, with a reform's provisions if there are any."""

    def __init__(self, year: int, provisions: Provisions | None = None, name: str = "") -> None:
        self.year = year
        self.policy = deepcopy(_current_law())
        if provisions:
            _enact(self.policy, provisions, name)
        self.policy.set_year(year)

    def differs_from(self, other: "Law") -> bool:
        return not all(
            np.array_equal(getattr(self.policy, name), getattr(other.policy, name))
            for name in taxcalc.Policy.parameter_list()
        )


def calculate(
    file: bytes, laws: Sequence[Law], variables: Sequence[str]
) -> Iterator[list[pd.DataFrame]]:
    """For each piece of a `taxcalc.csv.gz`, the variables under each of the laws."""
    claims = np.random.default_rng(CLAIM_SEED)
    with pd.read_csv(io.BytesIO(file), compression="gzip", chunksize=UNITS_AT_A_TIME) as pieces:
        for units in pieces:
            urn = claims.uniform(size=len(units))
            yield [_under(law, units, urn, variables) for law in laws]


def _under(law: Law, units: pd.DataFrame, urn: Any, variables: Sequence[str]) -> pd.DataFrame:
    records = taxcalc.Records(data=units, start_year=law.year, gfactors=None, weights=None)
    records.credit_claim_urn[:] = urn
    calculator = taxcalc.Calculator(
        policy=_lent(law.policy), records=_lent(records), consumption=_lent(_consumption())
    )
    del records.__deepcopy__  # A cycle, which would keep every piece in memory.
    calculator.calc_all()
    return pd.DataFrame({name: calculator.array(name) for name in variables})


def _lent(argument: Any) -> Any:
    """Spare a calculator the deep copy of its argument, which takes longer than the taxes."""
    argument.__deepcopy__ = lambda memo: argument
    return argument


@cache
def _current_law() -> Any:
    return taxcalc.Policy()


@cache
def _consumption() -> Any:
    return taxcalc.Consumption()


def _enact(policy: Any, provisions: Provisions, name: str) -> None:
    years = range(policy.start_year, policy.end_year + 1)
    if outside := [key for key, values in provisions.items() if not set(values) <= set(years)]:
        raise InputError(
            f"The reform {name} dates {name_some(outside)} outside {years[0]} to {years[-1]}."
        )
    try:
        policy.implement_reform(provisions, print_warnings=False)
    except ValidationError as error:
        causes = np.hstack(list(error.messages["errors"].values()))
        raise InputError(f"Tax-Calculator refuses the reform {name}: {name_some(causes)}") from None
