"""Bring a kernel run up to date with the store, without training it again."""

from collections.abc import Collection

import torch
from pyoxigraph import NamedNode

from kgzsl._util.errors import KgzslError
from kgzsl.encoders.pretrained import trained_wnids
from kgzsl.learn import split
from kgzsl.learn.methods.kernel import refit
from kgzsl.learn.record import record
from kgzsl.learn.task import Task
from kgzsl.learn.vectors import NodeVectors
from kgzsl.store import KnowledgeStore, Run
from kgzsl.store.runs import save_run


def refresh(store: KnowledgeStore, run: Run, added: Collection[NamedNode]) -> Run:
    """Give `run` the `added` classes. It keeps its seen classifiers and its chosen settings."""
    view, settings, cpu = store.snapshot(), run.settings, torch.device("cpu")
    graph = view.to_dgl()
    seen = split.node_ids(graph, set(run.seen))
    if len(seen) < len(run.seen):
        raise KgzslError(
            f"Some seen classes of the run {run.name} have left the store. Train again."
        )
    trained_on = split.head_classes(view, trained_wnids(settings["backbone"]))
    wanted = {*run.unseen, *added} - view.classes.with_equivalents([*run.seen, *trained_on])
    stored = run.arrays()
    arrays = {name: torch.from_numpy(stored[name]) for name in ("classifiers", "overlaps")}
    vectors = NodeVectors(view, graph.classes, settings["vectors"], settings["text_encoder"], cpu)
    task = Task(
        view, graph, seen, split.node_ids(graph, wanted), arrays["classifiers"], vectors, cpu, False
    )
    fit = refit(task, settings, arrays["overlaps"])
    return save_run(store, run.name, record(task, fit, arrays, settings), run.trained)
