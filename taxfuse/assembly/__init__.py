"""`release`: write the files of a release, and run every gate on what was written."""

from taxfuse.assembly.steps import assemble

__all__ = ["assemble"]
