"""One fit by microcalibrate, run in its own environment: PROBLEM.npz RESULT.npz LAYOUT OPTIONS."""

import json
import logging
import sys
from time import perf_counter

import numpy as np
import pandas as pd
import torch
from microcalibrate import Calibration
from scipy import sparse

problem_path, result_path, layout, options = sys.argv[1:]
problem = np.load(problem_path)
design, values = problem["design"], problem["values"]
# Its loss needs positive targets, so a loss and its column change sign together.
amounts = (problem["data"] * np.sign(values)[problem["indices"]]).astype(np.float32)
matrix = sparse.csr_array((amounts, problem["indices"], problem["indptr"]))


class SparseProduct(torch.autograd.Function):
    @staticmethod
    def forward(context, weights):
        return torch.from_numpy(weights.detach().numpy() @ matrix)

    @staticmethod
    def backward(context, gradient):
        return torch.from_numpy(matrix @ gradient.numpy())


logging.disable(logging.WARNING)
if layout == "dense":
    estimator = {"estimate_matrix": pd.DataFrame(matrix.toarray(order="F"), copy=False)}
else:
    estimator = {"estimate_function": SparseProduct.apply}
names = np.arange(len(values)).astype(str)
torch.optim.Adam([torch.zeros(1)])  # The first optimizer imports much of torch: not its fit's cost.

started = perf_counter()
calibration = Calibration(design, np.abs(values), names, **estimator, **json.loads(options))
if layout == "sparse":
    calibration.estimate_function = SparseProduct.apply  # 0.22's constructor does not keep it.
calibration.calibrate()
seconds = perf_counter() - started

np.savez(result_path, weights=calibration.weights, seconds=seconds)
