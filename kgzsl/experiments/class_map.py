"""Where the classes lie with and without ACPSG's latent space: its Figure 4."""

from statistics import fmean

import torch
from torch import Tensor

from kgzsl.experiments.plots import class_maps
from kgzsl.experiments.table import Row, Table
from kgzsl.learn.methods.acpsg import class_spaces
from kgzsl.learn.split import node_ids
from kgzsl.learn.task import Task
from kgzsl.learn.vectors import NodeVectors
from kgzsl.store import KnowledgeStore, Run
from kgzsl.store.graph import ClassGraph

_NOTE = (
    "x and y are the first two principal components. Distances are cosine distances in the whole "
    "space, to the nearest other unseen class. The latent space has ACPSG's default settings."
)


def class_map(store: KnowledgeStore, *, run: str | Run | None = None) -> Table:
    """A run's classes in the space of `attributes`, and in the `joint` one with their codes."""
    trained = Run(store, run)
    task = _task(trained)
    with torch.random.fork_rng([]):
        torch.manual_seed(trained.settings["seed"])
        spaces = {name: points.detach() for name, points in class_spaces(task).items()}
    refs, seen = task.classes(task.nodes), len(task.seen)
    rows: list[Row] = []
    summary = {}
    first = _flattened(spaces["attributes"])
    for name, points in spaces.items():
        gaps = _gaps(points[seen:])
        summary[f"mean distance, {name}"] = fmean(gaps) if gaps else None
        distances = dict(zip(refs[seen:], gaps, strict=False))
        rows += [
            {
                "space": name,
                "class": ref.id,
                "label": ref.label,
                "side": "seen" if trained.is_seen(ref.node) else "unseen",
                "x": x,
                "y": y,
                "distance": distances.get(ref),
            }
            for ref, (x, y) in zip(refs, _turned(_flattened(points), first).tolist(), strict=True)
        ]
    return Table("class-map", rows, class_maps, {**summary, "split": trained.split_hash}, _NOTE)


def _task(run: Run) -> Task:
    """The run's classes without their classifiers, which the spaces do not depend on."""
    graph, device, settings = ClassGraph.of(run.store), torch.device("cpu"), run.settings
    seen, unseen = node_ids(graph, set(run.seen)), node_ids(graph, set(run.unseen))
    vectors = NodeVectors(run.store, graph.classes, "gloss", settings["text_encoder"], device)
    return Task(run.store, graph, seen, unseen, vectors, device, whole_graph=False)


def _gaps(points: Tensor) -> list[float]:
    """The distance from each unit row to the nearest other."""
    distances = (1 - points @ points.T).fill_diagonal_(float("inf"))
    return distances.min(dim=1).values.tolist() if len(points) > 1 else []


def _flattened(points: Tensor) -> Tensor:
    """The first two principal components."""
    centred = torch.nn.functional.pad(points - points.mean(dim=0), (0, 1))  # at least two columns
    return centred @ torch.linalg.svd(centred, full_matrices=False).Vh[:2].T


def _turned(flat: Tensor, model: Tensor) -> Tensor:
    """A map, rotated or mirrored to lie as closely as it can on another."""
    left, _, right = torch.linalg.svd(flat.T @ model)
    return flat @ left @ right
