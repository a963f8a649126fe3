"""Fuse two tables with `Imputer` alone.

Half of scikit-learn's diabetes patients lose their blood tests, which are then drawn from the
other half, given the columns that both halves have.
"""

import pandas as pd
from sklearn.datasets import load_diabetes

from taxfuse import Imputer

BLOOD_TESTS = {"s1": "cholesterol", "s2": "ldl", "s3": "hdl", "s6": "glucose"}

patients = load_diabetes(as_frame=True, scaled=False).frame.rename(columns=BLOOD_TESTS)
donors, recipients = patients[::2], patients[1::2]
shared, tests = ["age", "sex", "bmi", "bp"], list(BLOOD_TESTS.values())

# The three cholesterol figures come from one donor, so they stay consistent with each other.
imputer = Imputer(families=[["cholesterol", "ldl", "hdl"]], random_state=0)
draws = imputer.fit(donors[shared], donors[tests]).sample(recipients[shared])

comparison = {
    "true mean": recipients[tests].mean(),
    "drawn mean": draws.mean(),
    "true correlation with bmi": recipients[tests].corrwith(recipients["bmi"]),
    "drawn correlation with bmi": draws.corrwith(recipients["bmi"]),
}
print(pd.DataFrame(comparison).round(2).to_string())
