"""Explain, from the store's facts, how a class looks and what it is recognised from."""

from kgzsl.explain.explainer import explain
from kgzsl.explain.explanation import Explanation, Explanations

__all__ = ["Explanation", "Explanations", "explain"]
