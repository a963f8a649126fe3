"""Revenue, and the change that a reform makes to it, from Tax-Calculator run on a release."""

from taxfuse.score.reform import examples
from taxfuse.score.result import Score
from taxfuse.score.revenue import score

__all__ = ["Score", "examples", "score"]
