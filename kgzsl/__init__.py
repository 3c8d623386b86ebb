"""Explainable zero-shot learning on knowledge graphs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from kgzsl._util.errors import KgzslError
from kgzsl._util.garbage import seldom_collecting
from kgzsl.explain import explain
from kgzsl.store import ClassRef, KnowledgeStore, Run

if TYPE_CHECKING:
    from kgzsl.adding import add, add_table, edit, edits, remove, undo
    from kgzsl.checks import check
    from kgzsl.classify.classifier import Classifier, predict
    from kgzsl.classify.diff import diff
    from kgzsl.classify.evaluation import evaluate
    from kgzsl.datasets.embedding import embed
    from kgzsl.learn.training import train
    from kgzsl.sources.attributes import load_attributes
    from kgzsl.sources.dbpedia import load_dbpedia
    from kgzsl.sources.rdf import load_rdf
    from kgzsl.sources.taxonomy import load_taxonomy
    from kgzsl.sources.wordnet import load_wordnet
    from kgzsl.web import Report, report
    from kgzsl.web.server.running import serve

# These import torch, spaCy or NLTK, so they load on first use.
_DEFERRED = {
    "add": "adding",
    "add_table": "adding",
    "Classifier": "classify.classifier",
    "diff": "classify.diff",
    "edit": "adding",
    "edits": "adding",
    "undo": "adding",
    "embed": "datasets.embedding",
    "evaluate": "classify.evaluation",
    "predict": "classify.classifier",
    "remove": "adding",
    "Report": "web",
    "report": "web",
    "serve": "web.server.running",
    "train": "learn.training",
    "check": "checks",
    "load_attributes": "sources.attributes",
    "load_dbpedia": "sources.dbpedia",
    "load_taxonomy": "sources.taxonomy",
    "load_rdf": "sources.rdf",
    "load_wordnet": "sources.wordnet",
}

__all__ = [
    "ClassRef",
    "Classifier",
    "KgzslError",
    "KnowledgeStore",
    "Report",
    "Run",
    "add",
    "add_table",
    "check",
    "diff",
    "edit",
    "edits",
    "embed",
    "evaluate",
    "explain",
    "load_attributes",
    "load_dbpedia",
    "load_rdf",
    "load_taxonomy",
    "load_wordnet",
    "predict",
    "remove",
    "report",
    "serve",
    "train",
    "undo",
]


def __getattr__(name: str) -> Any:
    if name in _DEFERRED:
        with seldom_collecting():
            return getattr(import_module(f"kgzsl.{_DEFERRED[name]}"), name)
    raise AttributeError(f"module 'kgzsl' has no attribute {name!r}")
