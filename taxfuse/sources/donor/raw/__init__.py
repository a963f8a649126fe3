"""The raw Public Use File for 2015, as the IRS delivers it."""

from taxfuse.sources.donor.raw.demographics import demographics_file
from taxfuse.sources.donor.raw.reader import is_raw_puf, read_raw

__all__ = ["demographics_file", "is_raw_puf", "read_raw"]
