"""Draw the columns of one table onto the rows of another."""

from taxfuse.imputer.estimator import Imputer

__all__ = ["Imputer"]
