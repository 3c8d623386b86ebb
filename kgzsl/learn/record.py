"""Turn what a learner found into what the store keeps."""

from collections.abc import Mapping
from importlib.metadata import version

import torch
from torch import Tensor

from kgzsl._util.errors import KgzslError
from kgzsl.learn.imscs import impressive_seen_classes
from kgzsl.learn.linear import positive_shares
from kgzsl.learn.methods.kernel import mixtures
from kgzsl.learn.task import Fit, Task
from kgzsl.model.scoring import affine, as_trained
from kgzsl.store.runs import RunRecord, Setting

_PACKAGES = ["kgzsl", "torch", "dgl", "timm", "sentence-transformers", "pyoxigraph"]


def scoring_arrays(task: Task, fit: Fit) -> dict[str, Tensor]:
    """The maps that features go through, in order, with the whitening folded into the first."""
    arrays = {f"stage {number} {link}": rows for number, (rows, link) in enumerate(fit.stages)}
    if fit.classifiers is None:
        arrays |= {
            "classifiers": task.classifiers,
            "overlaps": task.classifiers @ task.classifiers.T,
        }
    else:
        arrays |= {"classifiers": fit.classifiers}
    if task.whitening:
        first = next(iter(arrays))
        arrays[first] = task.whitening.fold(arrays[first].cpu())
    return arrays


def record(
    task: Task, fit: Fit, arrays: dict[str, Tensor], given: Mapping[str, Setting]
) -> RunRecord:
    settings = {**given, **fit.found}
    shares = fit.transfer
    if fit.classifiers is None:
        weights = _with_example_photos(task, fit.transfer, arrays, settings)
        if smoothing := float(settings.get("smoothing", 0)):
            weights = weights @ mixtures.spread(arrays["overlaps"], smoothing)
        shares = positive_shares(weights)
        arrays = arrays | {"mixtures": weights}
        if boost := float(settings.get("unseen_boost", 0)):
            arrays["boosts"] = mixtures.boosts(weights, arrays["overlaps"], boost, _covers(task))
    if not all(array.isfinite().all() for array in arrays.values()):
        raise KgzslError("Training diverged. Lower the learning rate, or use the default settings.")
    seen = task.classes(task.seen)
    return RunRecord(
        sources=[graph for graph in task.store.info() if graph.kind == "source"],
        settings=settings,
        versions={package: version(package) for package in _PACKAGES},
        seen=seen,
        unseen=task.classes(task.unseen),
        imscs=impressive_seen_classes(shares, seen),
        decisive=fit.decisive,
        derivation=fit.derivation,
        arrays={name: array.detach().float().cpu().numpy() for name, array in arrays.items()},
    )


def _with_example_photos(
    task: Task, weights: Tensor, arrays: Mapping[str, Tensor], settings: Mapping[str, Setting]
) -> Tensor:
    """Refine the classes that `add` was given photos of, with this backbone."""
    rows = {ref.node: row for row, ref in enumerate(task.classes(task.unseen))}
    for found in task.store.select("learn/example-photos"):
        if found["class"] in rows and found["backbone"].value == settings["backbone"]:
            features = torch.from_numpy(task.store.arrays(found["file"].value)["features"])
            responses = affine(as_trained(features, settings), arrays["classifiers"])
            row = rows[found["class"]]
            weights[row] = mixtures.refined(weights[row], arrays["overlaps"], responses)
    return weights


def _covers(task: Task) -> Tensor:
    """Unseen by seen: whether the unseen class is an ancestor of the seen one."""
    rows = {ref.node: row for row, ref in enumerate(task.classes(task.unseen))}
    covers = torch.zeros(len(task.unseen), len(task.seen), dtype=torch.bool)
    task.store.classes.lookups.expect(ref.node for ref in task.classes(task.seen))
    for column, ref in enumerate(task.classes(task.seen)):
        covers[
            [rows[node] for node in task.store.classes.ancestors(ref.node) if node in rows], column
        ] = True
    return covers
