"""One self-contained HTML page of explanations, photos and an evaluation."""

from kgzsl.web.gather import report
from kgzsl.web.page import Report

__all__ = ["Report", "report"]
