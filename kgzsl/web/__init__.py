"""One self-contained HTML page of explanations, photos and an evaluation."""

from kgzsl.web.gather import report, splits_scores
from kgzsl.web.page import Report

__all__ = ["Report", "report", "splits_scores"]
