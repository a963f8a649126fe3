"""Items that are parts of others, and items for which SOI has no figure in the donor's year."""

import numpy as np
import pandas as pd

from taxfuse.arrays import Flags, Floats, row_sum
from taxfuse.catalogue.items import BUSINESS
from taxfuse.sources.donor.synthetic.filers import Filers

LAST_PUBLISHED = 2015
LARGEST_TUITION_DEDUCTION = 4_000
ACTIVE_PARTNERS = 0.6


def split_dividends(filers: Filers, units: pd.DataFrame) -> None:
    """All dividends start as non-qualified. Move the qualified part out."""
    ordinary = units["non_qualified_dividend_income"].to_numpy()
    cells = filers.cells("qualified_dividends")
    held = cells.choose(filers.score({}) + 0.3 * np.log1p(ordinary), ordinary > 0)
    qualified = np.minimum(
        cells.scale(held * ordinary * filers.sizes(0.45, {}), ordinary), ordinary
    )
    units["qualified_dividend_income"] = np.ceil(qualified)
    units["non_qualified_dividend_income"] = ordinary - np.ceil(qualified)


def split_gains(filers: Filers, units: pd.DataFrame, losses: Floats) -> None:
    """All gains start as long-term. Add the losses, and move the short-term part out."""
    net = units["long_term_capital_gains"].to_numpy() + losses
    gain_share = _shares(filers, 0.55, 0.17) * np.where(filers.chance(0.55), 1, -0.7)
    loss_share = _shares(filers, 0.65, 0.55) * np.where(filers.chance(0.8), 1, -0.2)
    short = np.rint(net * np.where(net > 0, gain_share, loss_share)) + 0.0
    units["short_term_capital_gains"], units["long_term_capital_gains"] = short, net - short


def taxed_partnership_share(filers: Filers) -> Floats:
    """The share of each return's partnership income that bears self-employment tax."""
    return _shares(filers, ACTIVE_PARTNERS * (1 - filers.traits["retired"] / 2), 0.8)


def unpublished_items(filers: Filers, units: pd.DataFrame, itemizes: Flags) -> dict[str, Floats]:
    def gains(name: str) -> Floats:
        return np.maximum(units[name].to_numpy(), 0)

    long_term = gains("long_term_capital_gains")
    collectibles = long_term * _shares(filers, 0.04, 0.15)
    interest_paid = gains("investment_interest_expense")
    in_business = row_sum(units, BUSINESS) > 0
    amounts = {
        "long_term_capital_gains_on_collectibles": collectibles,
        "unrecaptured_section_1250_gain": (long_term - collectibles) * _shares(filers, 0.18, 0.22),
        "investment_income_elected_form_4952": interest_paid * _shares(filers, 0.25, 0.6),
        "farm_income": gains("farm_operations_income") * _shares(filers, 0.35, 0.8),
        "unreimbursed_business_employee_expenses": (
            itemizes * filers.chance(0.6) * 4_000 * filers.sizes(1.1, {}) * _root_of_agi(filers)
        ),
        "qualified_tuition_expenses": _as_last_published(
            filers, "tuition", units["age"].to_numpy() < 60, LARGEST_TUITION_DEDUCTION
        ),
        "domestic_production_ald": _as_last_published(filers, "domestic_production", in_business),
        "casualty_loss": _as_last_published(filers, "casualty_loss", itemizes),
    }
    return {name: np.floor(sizes) for name, sizes in amounts.items()}


def _shares(filers: Filers, rate: Floats | float, mean: float) -> Floats:
    """For a `rate` of returns, a Beta-distributed share with this mean; zero for the others."""
    held = filers.chance(rate)
    shares = np.zeros(len(filers))
    shares[held] = filers.rng.beta(2.5 * mean, 2.5 * (1 - mean), held.sum())
    return shares


def _root_of_agi(filers: Filers) -> Floats:
    return np.asarray(np.sqrt(np.abs(filers.agi) / 100_000))


def _as_last_published(filers: Filers, series: str, among: Flags, limit: float = np.inf) -> Floats:
    cells = filers.cells(series, year=LAST_PUBLISHED)
    held = cells.choose(filers.score({}), among & (filers.agi != 0))
    return cells.fit(held * filers.sizes(1.0, {"size": 0.7}), limit)
