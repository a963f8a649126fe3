"""Run by microimpute's own interpreter: reads a task from a folder and leaves its draws there."""

import json
import sys
from pathlib import Path
from time import perf_counter

import pandas as pd
from microimpute.models import QRF

folder = Path(sys.argv[1])
donors = pd.read_parquet(folder / "donors.parquet")
recipients = pd.read_parquet(folder / "recipients.parquet")
predictors, targets = list(recipients), list(donors.columns.drop([*recipients, "weight"]))

start = perf_counter()
# Its default is one thread. It gets every core, as taxfuse does.
fitted = QRF().fit(donors, predictors, targets, weight_col="weight", n_jobs=-1)
draws = fitted.predict(recipients)
(folder / "seconds.json").write_text(json.dumps(perf_counter() - start))
draws.to_parquet(folder / "draws.parquet")
