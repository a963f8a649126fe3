"""The release's files for Tax-Calculator and policyengine-us, both derived from the catalogue."""

from taxfuse.exports.columns import taxcalc_columns
from taxfuse.exports.policyengine import POLICYENGINE_FILE, write_policyengine
from taxfuse.exports.taxcalc import TAXCALC_FILE, write_taxcalc

__all__ = [
    "POLICYENGINE_FILE",
    "TAXCALC_FILE",
    "taxcalc_columns",
    "write_policyengine",
    "write_taxcalc",
]
