"""Run the benchmarks in turn, each in its own process: all of them, or one with its options."""

import subprocess
import sys

EVERYTHING = ["imputer", "pool", "calibration", "build"]

for name, *options in [sys.argv[1:]] if sys.argv[1:] else [[name] for name in EVERYTHING]:
    print(f"\n== {name} ==", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *options], check=True)
