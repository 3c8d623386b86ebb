"""Compare two runs, or a run with itself before a change."""

from kgzsl.classify.diff.comparing import diff
from kgzsl.classify.diff.results import Diff

__all__ = ["Diff", "diff"]
