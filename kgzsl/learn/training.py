"""Train a learner from the store, and store the run."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial
from pathlib import Path

import torch

from kgzsl import defaults
from kgzsl._util.errors import KgzslError
from kgzsl._util.paths import StrPath
from kgzsl.encoders.backbones import reads_text
from kgzsl.learn.calibration import calibration
from kgzsl.learn.problem import Problem
from kgzsl.learn.record import record
from kgzsl.learn.registry import Learner, learner
from kgzsl.learn.vectors import PROMPTS, VectorOptions
from kgzsl.store import KnowledgeStore, Run
from kgzsl.store.class_lists import ClassList
from kgzsl.store.runs import Setting, save_run
from kgzsl.store.splits import read_split


def train(
    store: KnowledgeStore,
    model: str | None = None,
    *,
    backbone: StrPath | None = None,
    images: StrPath | None = None,
    features: StrPath | None = None,
    labels: StrPath | None = None,
    seen: ClassList | None = None,
    unseen: ClassList | None = None,
    split: str | None = None,
    prompt: str | None = None,
    templates: StrPath | None = None,
    vectors: StrPath | None = None,
    text_encoder: StrPath | None = None,
    run: str | Run | None = None,
    device: str = "auto",
    seed: int = 0,
    **settings: Setting,
) -> Run:
    """Learn a classifier for each class, and store them with their impressive seen classes.

    The default `model` is `blend`, which needs no photos, and `kernel` in the papers' setting.
    Photos of seen classes are `images` (one folder for each class) or `features`, whose names
    `labels` can map to classes. `seen` and `unseen` are files or lists of class names, and default
    to all that can be; a stored `split` gives both. `prompt` names the kind of picture, as in
    "an aerial photo of a {}". `vectors` is `prompts`, `gloss`, `names` or a word-vector file.
    `settings` are the model's own, such as `epochs`.
    """
    name, data = run.name if isinstance(run, Run) else run, images or features
    if images and features:
        raise KgzslError("The images and the features both give training data. Leave one out.")
    if labels and not data:
        raise KgzslError("A table of labels needs labelled photos. Give images or features.")
    if name is not None and not name.strip():
        raise KgzslError("A run's name cannot be blank. Give a name, or none.")
    if split and (seen or unseen):
        raise KgzslError("A split already gives the seen and the unseen classes. Leave those out.")
    if split:
        seen, unseen = read_split(store, split)
    texts = VectorOptions(vectors, text_encoder, prompt, templates)
    method, problem = _choose(
        model, Problem(backbone, data, labels, seen, unseen, texts, device), settings
    )
    settings = method.settings(settings)
    if method.trains_on_photos and not data:
        raise KgzslError(f"{method.name} needs labelled photos. Give images or features.")
    task = (
        problem.prompt_task(store)
        if method.from_prompts
        else problem.task(store, keep_examples=method.trains_on_photos)
    )
    options: dict[str, Setting] = {
        "model": method.name,
        "backbone": problem.backbone_name,
        "unseen_means": problem.unseen_means,
        "all_classes": task.whole_graph,
        **task.vectors.options,
        "device": str(task.device),
        "seed": seed,
    }
    options |= {"data": Path(data).resolve().name} if data else {}
    options |= settings
    learn = partial(method.learn, **settings)
    with torch.random.fork_rng([task.device] if task.device.type == "cuda" else []):
        torch.manual_seed(seed)
        fit = learn(task)
        if not (fit.model and fit.model.logit_scale):
            fit = replace(fit, found={**fit.found, **calibration(task, learn, options)})
    stored = record(task, fit, options)
    del task, fit  # a gigabyte for all nouns, which saving needs
    return save_run(store, name, stored)


def _choose(
    model: str | None, problem: Problem, settings: Collection[str]
) -> tuple[Learner, Problem]:
    """The learner, and the problem with its default backbone.

    With no `model`, an option that only the papers' setting has asks for that setting.
    """
    with_text = replace(problem, default_backbone=defaults.BACKBONE)
    if model is None:
        is_papers = (
            problem.vectors.source not in (None, PROMPTS)
            or problem.vectors.encoder
            or (problem.seen is not None and not problem.data)  # the seen classes of a head
            or learner("kernel").settings({}).keys() & settings
            or not reads_text(with_text.backbone_name)
        )
        model = "kernel" if is_papers else "blend"
    method = learner(model)
    if not method.from_prompts:
        return method, problem
    if not reads_text(with_text.backbone_name) or not problem.vectors.are_prompts(True):
        raise KgzslError(
            f"{model} takes its vectors from a backbone that reads text, such as "
            f"{defaults.BACKBONE}. Give one and no other vectors, or choose the model kernel."
        )
    return method, with_text
