"""Train a learner from the store, and store the run."""

from pathlib import Path

import torch

from kgzsl import defaults
from kgzsl._util.errors import KgzslError
from kgzsl._util.paths import StrPath
from kgzsl.learn.problem import Problem
from kgzsl.learn.record import record, scoring_arrays
from kgzsl.learn.registry import learner
from kgzsl.learn.split import ClassList
from kgzsl.store import KnowledgeStore, Run
from kgzsl.store.runs import Setting, save_run
from kgzsl.store.splits import read_split


def train(
    store: KnowledgeStore,
    model: str = defaults.MODEL,
    *,
    backbone: str | None = None,
    images: StrPath | None = None,
    features: StrPath | None = None,
    labels: StrPath | None = None,
    seen: ClassList | None = None,
    unseen: ClassList | None = None,
    split: str | None = None,
    vectors: StrPath = defaults.VECTORS,
    text_encoder: str = defaults.TEXT_ENCODER,
    run: str | None = None,
    device: str = "auto",
    seed: int = 0,
    **settings: Setting,
) -> Run:
    """Learn classifiers for unseen classes, and store them with their impressive seen classes.

    The seen classifiers are those of the `backbone`'s head, or else are fitted to `images` (one
    folder for each class) or `features`, whose names `labels` can map to classes. `seen` and
    `unseen` are files or lists of class names, and default to all that can be; a stored `split`
    gives both. `vectors` is `gloss`, `names` or a word-vector file. `settings` are the model's
    own, such as `epochs`.
    """
    method = learner(model)
    settings = method.settings(settings)
    data = images or features
    if images and features:
        raise KgzslError("--images and --features both give the training data. Leave one out.")
    if not data and ("photos" in method.needs or labels):
        raise KgzslError(
            f"{'--labels' if labels else model} needs labelled photos. Give --images or --features."
        )
    if run is not None and not run.strip():
        raise KgzslError("A run's name cannot be blank. Give a name, or leave --run out.")
    if split and (seen or unseen):
        raise KgzslError("--split already gives the seen and the unseen classes. Leave those out.")
    if split:
        seen, unseen = read_split(store, split)
    problem = Problem(backbone, data, labels, seen, unseen, str(vectors), text_encoder, device)
    task = problem.task(store, keep_examples="photos" in method.needs)
    with torch.random.fork_rng([task.device] if task.device.type == "cuda" else []):
        torch.manual_seed(seed)
        fit = method.learn(task, **settings)
    given: dict[str, Setting] = {
        "model": model,
        "backbone": problem.backbone_name,
        "vectors": task.vectors.source,
        "text_encoder": task.vectors.encoder,
        "device": str(task.device),
        "seed": seed,
    }
    if data and task.whitening:
        given |= {"data": str(Path(data).resolve()), "shrinkage": task.whitening.shrinkage}
    return save_run(store, run, record(task, fit, scoring_arrays(task, fit), given | settings))
