"""Splits, the analyses of the two papers, and comparisons of learners."""

from kgzsl.experiments.class_map import class_map
from kgzsl.experiments.comparison import compare
from kgzsl.experiments.experiment import Experiment
from kgzsl.experiments.imscs import imsc_counts, imsc_weights
from kgzsl.experiments.misclassified import error_sources
from kgzsl.experiments.ratings import rating_sheet, tally
from kgzsl.experiments.removal import faithfulness, imsc_removal
from kgzsl.experiments.splits import dense_split, listed_split, one_hop_split
from kgzsl.experiments.table import Table
from kgzsl.experiments.transfer import attribute_coverage, transfer_kinds, transfer_outcomes

__all__ = [
    "Experiment",
    "Table",
    "attribute_coverage",
    "class_map",
    "compare",
    "dense_split",
    "error_sources",
    "faithfulness",
    "imsc_counts",
    "imsc_removal",
    "imsc_weights",
    "listed_split",
    "one_hop_split",
    "rating_sheet",
    "tally",
    "transfer_kinds",
    "transfer_outcomes",
]
