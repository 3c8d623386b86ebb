"""Calibrate a learner by training it once more, without some of the classes and photos."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import torch

from kgzsl._util.errors import KgzslError
from kgzsl.learn.assembly import assemble
from kgzsl.learn.examples import fit_seen
from kgzsl.learn.moments import ordinals
from kgzsl.learn.task import Fit, Task
from kgzsl.model.calibration import SETTING, fit_unit
from kgzsl.store.runs import Setting

_HELD = 4  # one in this many classes is held out, and of the others' photos


def calibration(
    task: Task, learn: Callable[[Task], Fit], options: Mapping[str, Setting]
) -> dict[str, Setting]:
    """The fitted setting, or none where there are too few photos to hold some out."""
    if not task.sample or len(task.seen) < _HELD:
        return {}
    x, labels = task.sample.features, task.sample.labels
    is_held = torch.randperm(len(task.seen)) % _HELD == 0
    order = is_held.long().argsort(stable=True)  # the kept classes, then the held ones
    kept, columns = int((~is_held).sum()), order.argsort()[labels]
    tested = is_held[labels] | (ordinals(labels, torch.zeros(len(order))) % _HELD == 0)
    seen = fit_seen([(x[~tested], columns[~tested])], kept, keep=bool(task.examples))
    fold = replace(
        task,
        seen=task.seen[order[:kept]],
        unseen=torch.cat([task.seen[order[kept:]], task.unseen]),
        classifiers=seen.classifiers,
        whitening=seen.whitening,
        examples=seen.examples,
    )
    try:
        fit = learn(fold)
    except KgzslError:  # such as attributes that do not tell the fewer classes apart
        return {}
    model, _ = assemble(fold, fit, {**options, **fit.found})
    return {SETTING: fit_unit(model.scores(x[tested]), columns[tested], torch.arange(len(order)))}
