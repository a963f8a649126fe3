"""Assembling made-up stages under chosen gates."""

from unittest.mock import patch

from taxfuse.assembly import assemble
from taxfuse.gates import all_gates


def build(folder, stages, previous=None, gates=(), page=None):
    """Of the real gates only `drift` runs. A `page` stands in for the report, which is slow."""
    folder.mkdir(parents=True, exist_ok=True)
    chosen = [*(gate for gate in all_gates() if gate.name == "drift"), *gates]
    with patch("taxfuse.assembly.steps.all_gates", return_value=chosen):
        if page is None:
            return assemble(folder, stages, previous)
        with patch("taxfuse.assembly.steps.render", return_value=page):
            return assemble(folder, stages, previous)
