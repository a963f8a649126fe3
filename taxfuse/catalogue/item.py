"""What the catalogue says about one item."""

from itertools import combinations_with_replacement
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from taxfuse.catalogue.formula import terms
from taxfuse.errors import InputError
from taxfuse.stages import OTHER_COLUMNS

Formulas = str | tuple[str, ...] | None


class Cap(BaseModel):
    """An item's statutory amounts, keyed by the year they took effect. The largest is its cap."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    amounts: dict[int, tuple[float, ...]]
    per: Literal["return", "filer"] = "return"

    def in_force(self, year: int) -> tuple[float, ...]:
        enacted = [since for since in self.amounts if since <= year]
        if not enacted:
            raise InputError(f"The catalogue's statutory caps start after {year}.")
        return self.amounts[max(enacted)]

    def constants(self, year: int) -> tuple[float, ...]:
        """The amounts that returns share because the law sets them."""
        single = self.in_force(year)
        pairs = combinations_with_replacement(single, 2) if self.per == "filer" else ()
        return tuple(sorted({*single, *(first + second for first, second in pairs)}))


class Item(BaseModel):
    """One amount in dollars a year. A formula is column names joined by ` + ` and ` - `."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str = Field(pattern=r"^[a-z][a-z0-9_]*$")
    meaning: str
    family: str | None = None
    """Items of a family are drawn from one donor. Without one, only the survey supplies it."""
    grain: Literal["person", "tax_unit"] = "person"
    signed: bool = False
    in_agi: Literal["income", "schedule_d", "social_security", "exempt", "adjustment"] | None = None
    """How it enters AGI. Exempt interest counts only toward the tax on Social Security."""
    ranked: bool = False
    """Part of the income on which units are ranked."""
    earned: bool = False
    """Never given to anyone under 15."""

    cap: Cap | None = None
    at_most: tuple[str, ...] = ()
    """May not exceed the sum of these items' positive amounts."""
    needs: tuple[str, ...] = ()
    """Zero unless one of these items is nonzero."""
    income_limit: float | None = None
    """A means-tested benefit, which a clone keeps only up to this AGI."""
    shared_like: tuple[str, ...] = ()
    """Where the survey gives no shares of the item itself, persons share it as they share these."""

    puf: str | None = None
    """Formula over the raw PUF's columns."""
    processed: tuple[str, ...] = ()
    """Formulas over a processed PUF's datasets, tried in order before the item's own name."""
    asec: str | None = None
    """Formula over the ASEC's person columns, of which the item is `asec_share`."""
    asec_share: float = Field(default=1.0, gt=0, le=1)
    cps: str | None = None
    """Formula over Tax-Calculator's CPS file, for amounts that the ASEC asked."""
    soi: tuple[str, ...] = ()
    """The SOI series that it adds to. The first one ages it; with none, it follows AGI."""
    policyengine: str | None = None
    taxcalc: tuple[str, ...] = ()
    """The Tax-Calculator columns that it adds to."""

    @field_validator("name")
    @classmethod
    def _is_free(cls, name: str) -> str:
        if name in OTHER_COLUMNS or name.endswith("_id"):
            raise ValueError("the tables already have a column of this name")
        return name

    @field_validator("puf", "processed", "asec", "cps")
    @classmethod
    def _can_be_parsed(cls, given: Formulas) -> Formulas:
        for formula in (given,) if isinstance(given, str) else given or ():
            terms(formula)
        return given

    @property
    def is_income(self) -> bool:
        return self.in_agi in ("income", "schedule_d")

    @property
    def is_limited(self) -> bool:
        return bool(self.cap or self.at_most or self.needs)

    @property
    def signs(self) -> tuple[Literal["positive", "negative"], ...]:
        return ("positive", "negative") if self.signed else ("positive",)
