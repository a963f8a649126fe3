"""Threads. Each task has its own random numbers, so their count changes no result."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

from joblib import effective_n_jobs
from threadpoolctl import ThreadpoolController

Result = TypeVar("Result")

LEAST_ROWS_FOR_OPENMP = 20_000  # on fewer, its threads mostly wait for each other

# Finding the loaded libraries takes longer than a small fit.
_libraries = cache(ThreadpoolController)


@dataclass(frozen=True)
class Threads:
    count: int = 1

    def map(self, task: Callable[..., Result], *arguments: Iterable[object]) -> list[Result]:
        if self.count == 1:
            return list(map(task, *arguments))
        with ThreadPoolExecutor(self.count) as pool:
            return list(pool.map(task, *arguments))


@contextmanager
def threads_for(n_jobs: int | None, rows: int) -> Iterator[Threads]:
    """BLAS gets one thread meanwhile, because its rounding depends on how many it has."""
    count = effective_n_jobs(n_jobs)
    boosting = count if rows >= LEAST_ROWS_FOR_OPENMP else 1
    with _libraries().limit(limits={"blas": 1, "openmp": boosting}):
        yield Threads(count)
