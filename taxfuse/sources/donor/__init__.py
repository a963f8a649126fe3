"""The donor of tax detail: a raw PUF, a processed PUF, or a synthetic stand-in."""

from taxfuse.sources.donor.load import donor_files, is_donor_file, load_donor, read_donor

__all__ = ["donor_files", "is_donor_file", "load_donor", "read_donor"]
