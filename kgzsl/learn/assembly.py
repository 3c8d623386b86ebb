"""Put a learner's classifiers or weights together as a model that takes plain features."""

from collections.abc import Mapping
from dataclasses import replace

import torch
from torch import Tensor

from kgzsl.learn.linear import positive_shares
from kgzsl.learn.methods.kernel import mixtures
from kgzsl.learn.task import Fit, Task
from kgzsl.model.base import Model
from kgzsl.model.linear import LinearModel
from kgzsl.model.mixture import MixtureModel
from kgzsl.model.training_photos import example_photos
from kgzsl.store.runs import Setting


def assemble(task: Task, fit: Fit, settings: Mapping[str, Setting]) -> tuple[Model, Tensor]:
    """The model, and each unseen class's shares of the seen ones."""
    if fit.model and not isinstance(fit.model, MixtureModel):
        return fit.model, fit.transfer
    if fit.classifiers is not None:
        return _linear(task, fit, fit.classifiers), fit.transfer
    own = fit.model if isinstance(fit.model, MixtureModel) else task.mixture(fit.transfer)
    model = _completed(task, own, settings)
    return model, positive_shares(model.mixtures)


def _linear(task: Task, fit: Fit, classifiers: Tensor) -> LinearModel:
    stages = [(rows.detach().float().cpu(), link) for rows, link in fit.stages]
    classifiers = classifiers.detach().float().cpu()
    if stages:
        stages[0] = task.unwhitened(stages[0][0]), stages[0][1]
    else:
        classifiers = task.unwhitened(classifiers)
    return LinearModel(classifiers, bool(task.whitening), stages)


def _completed(task: Task, model: MixtureModel, settings: Mapping[str, Setting]) -> MixtureModel:
    """With the photos that `add` was given, smoothing, and the boosts."""
    weights = model.mixtures.clone()
    examples = example_photos(task.store, str(settings["backbone"]))
    for row, ref in enumerate(task.classes(task.unseen)):
        if ref.node in examples:
            responses = model.outputs(examples[ref.node])
            weights[row] = mixtures.refined(weights[row], model.overlaps, responses)
    if smoothing := float(settings.get("smoothing", 0)):
        weights = weights @ mixtures.spread(model.overlaps, smoothing)
    boost = float(settings.get("unseen_boost", 0))
    boosts = mixtures.boosts(weights, model.overlaps, boost, _covers(task)) if boost else None
    return replace(model, mixtures=weights, likeness_only=bool(smoothing), boosts=boosts)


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
