"""Bring a run up to date with the store, without training it again."""

from collections.abc import Collection
from dataclasses import replace

import torch
from pyoxigraph import NamedNode

from kgzsl._util.errors import KgzslError
from kgzsl.encoders.backbones import trained_wnids
from kgzsl.learn import split
from kgzsl.learn.methods import blend, kernel
from kgzsl.learn.moments import Moments
from kgzsl.learn.prompts import Prompts
from kgzsl.learn.record import record
from kgzsl.learn.task import Task
from kgzsl.learn.vectors import NodeVectors
from kgzsl.model.blend import BlendModel
from kgzsl.model.mixture import MixtureModel
from kgzsl.model.stored import load_arrays, load_model
from kgzsl.model.training_photos import TrainingPhotos, class_digests, example_photos
from kgzsl.store import KnowledgeStore, Run
from kgzsl.store.runs import save_run


def refresh(store: KnowledgeStore, run: Run, added: Collection[NamedNode]) -> Run:
    """Give `run` the `added` classes. It keeps what its photos taught, and its chosen settings."""
    model, arrays = load_model(run), load_arrays(run)
    photos = TrainingPhotos.from_arrays(arrays)
    if isinstance(model, BlendModel):
        is_shown = torch.isin(class_digests(run.seen), photos.classes).tolist()
        shown = [node for node, own in zip(run.seen, is_shown, strict=True) if own]
        examples = example_photos(store, run.backbone).keys() & {*run.classes, *added}
        prompts = Prompts(model.prompts, model.prompt_keys, model.prompt_rows, model.prompt_shares)
        task = _task(store, run, shown, examples, added, prompts)
        keys = class_digests(ref.node for ref in task.classes(task.seen))
        task = replace(task, moments=Moments.from_arrays(arrays, keys))
        fit = blend.refit(task, run.settings)
    else:
        assert isinstance(model, MixtureModel), "the caller has checked that it takes new classes"
        task = _task(store, run, run.seen, (), added, None)
        fit = kernel.refit(task, run.settings, model)
    fit = replace(fit, found=run.fitted)
    stored = record(replace(task, training_photos=photos), fit, run.options)
    return save_run(store, run.name, stored, run.trained)


def _task(
    store: KnowledgeStore,
    run: Run,
    shown: Collection[NamedNode],
    examples: Collection[NamedNode],
    added: Collection[NamedNode],
    prompts: Prompts | None,
) -> Task:
    """The classes that were `shown` in training stay seen, and those with `examples` join them."""
    view, cpu = store.snapshot(), torch.device("cpu")
    graph = view.to_dgl()
    if len(split.node_ids(graph, set(shown))) < len(shown):
        raise KgzslError(
            f"Some seen classes of the run {run.name} have left the store. Train again."
        )
    seen = [*shown, *examples]
    trained_on = split.head_classes(view, trained_wnids(run.backbone))
    if run.options.get("all_classes"):
        unseen = split.unseen_nodes(view, graph, set(seen), trained_on, None, not prompts)
    else:
        barred = view.classes.with_equivalents([*seen, *trained_on])
        unseen = split.node_ids(graph, {*run.classes, *added} - barred)
    vectors = NodeVectors.of_run(view, graph.classes, run.options, cpu, prompts)
    return Task(view, graph, split.node_ids(graph, set(seen)), unseen, vectors, cpu, False)
