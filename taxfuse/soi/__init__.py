"""Published IRS Statistics of Income (SOI) figures, and the readers that tidy them."""

from taxfuse.soi.published import by_band, figures, total
from taxfuse.soi.states import FIPS_BY_STATE, STATE_BY_FIPS

__all__ = ["FIPS_BY_STATE", "STATE_BY_FIPS", "by_band", "figures", "total"]
