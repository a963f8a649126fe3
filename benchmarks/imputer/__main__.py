"""Measure the imputer. Errors are against the donors, before any repair."""

from argparse import ArgumentParser
from pathlib import Path

from benchmarks.imputer import sections

SECTIONS = ["default", "held_out", "scf", "shapes"]

parser = ArgumentParser("python -m benchmarks.imputer", description=__doc__)
parser.add_argument("--only", nargs="*", choices=SECTIONS, default=SECTIONS, help="default: all")
parser.add_argument("--peer", type=Path, help="a Python with microimpute and pyarrow, to compare")
arguments = parser.parse_args()

runs = [(getattr(sections, name), ()) for name in arguments.only]
if arguments.peer:
    runs.append((sections.microimpute, (arguments.peer,)))
for section, inputs in runs:
    print(f"\n{section.__doc__}", flush=True)
    print(section(*inputs).round(4).to_string(), flush=True)
