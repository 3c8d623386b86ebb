"""Bring a run up to date with the store, without training it again."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import torch
from pyoxigraph import NamedNode
from torch import Tensor

from kgzsl._util.errors import KgzslError
from kgzsl._util.local_files import local_name_of
from kgzsl.encoders.backbones import trained_wnids
from kgzsl.learn import split
from kgzsl.learn.methods import blend, kernel
from kgzsl.learn.methods.kernel.distances import distances
from kgzsl.learn.moments import Moments
from kgzsl.learn.prompts import Prompts
from kgzsl.learn.record import record
from kgzsl.learn.task import Task
from kgzsl.learn.vectors import NodeVectors
from kgzsl.model.base import Model
from kgzsl.model.blend import BlendModel
from kgzsl.model.mixture import MixtureModel
from kgzsl.model.stored import load_model
from kgzsl.model.training_photos import TrainingPhotos, class_digests, example_photos
from kgzsl.store import KnowledgeStore, Run
from kgzsl.store.edits import edit_graphs, read_edits
from kgzsl.store.graph import ClassGraph
from kgzsl.store.run_facts import OLDEST, PREVIOUS, RUN_FACTS, RunFacts
from kgzsl.store.runs import Setting, save_run
from kgzsl.store.staleness import Basis
from kgzsl.store.vocab import KG


@dataclass(frozen=True)
class Trained:
    """A run with its model and arrays, kept for all the steps of one change."""

    run: Run
    arrays: Mapping[str, Tensor]
    model: Model

    @classmethod
    def load(cls, run: Run) -> Self:
        stored = run.store.arrays(run.arrays_file)
        arrays = {name: torch.from_numpy(array) for name, array in stored.items()}
        return cls(run, arrays, load_model(run, arrays))

    @property
    def states(self) -> dict[str, str | dict[str, Any]]:
        """The earlier states that it has after its next change."""
        state: str | dict[str, Any] = self.run.arrays_file
        if RUN_FACTS not in self.arrays:  # as in a run of kgzsl 0.1
            state = {name: array.numpy() for name, array in self.model.arrays().items()}
            state[RUN_FACTS] = RunFacts.read(self.run.store, list(self.run.classes)).pack()
        return {OLDEST: self.run.earlier.get(OLDEST, state), PREVIOUS: state}

    @property
    def photos(self) -> TrainingPhotos:
        return TrainingPhotos.from_arrays(self.arrays)


def refresh(
    store: KnowledgeStore,
    trained: Trained,
    added: Collection[NamedNode] = (),
    withdrawn: Collection[NamedNode] = (),
) -> Run:
    """Fit a run to the store as it is now. It keeps what its photos taught, and its settings.

    It gains the `added` classes, and gives up the `withdrawn` ones that it had gained so.
    """
    run, model = trained.run, trained.model
    wanted, was_stale = {*run.added, *added} - set(withdrawn), bool(run.stale_sources())
    removed = {node for edit in read_edits(store) if edit[KG.removes] for node in edit.nodes}
    returned = set(absent := run.values(KG.absentClass)) - removed
    if isinstance(model, BlendModel):
        seen = list({*run.seen, *returned} - removed)
        is_shown = torch.isin(class_digests(seen), trained.photos.classes).tolist()
        shown = [node for node, own in zip(seen, is_shown, strict=True) if own]
        examples = set(example_photos(store, run.backbone))
        if not was_stale:  # a class that training kept unseen in spite of its photos stays so
            examples &= {*seen, *added}
        elif not run.options.get("all_classes"):
            examples &= {*run.classes, *returned, *added}
        prompts = Prompts(model.prompts, model.prompt_keys, model.prompt_rows, model.prompt_shares)
        task, extra = _task(store, run, shown, examples, wanted, returned, prompts)
        keys = class_digests(ref.node for ref in task.classes(task.seen))
        task = replace(task, moments=Moments.from_arrays(trained.arrays, keys))
        fit, is_behind = blend.refit(task, run.settings, model), False
    else:
        assert isinstance(model, MixtureModel), "the caller has checked that it takes new classes"
        task, extra = _task(store, run, run.seen, (), wanted, returned, None)
        fit, is_behind = kernel.refit(task, run.settings, model), was_stale and _outgrew(task, run)
    task, fit = replace(task, training_photos=trained.photos), replace(fit, found=run.fitted)
    stored = record(task, fit, _pathless(run.options))
    # The sums over a removed class's photos stay, for when it returns.
    sums = {name: trained.arrays[name].numpy() for name in Moments.ARRAYS if name in trained.arrays}
    stored = replace(stored, added=extra, arrays={**stored.arrays, **sums})
    stored = replace(stored, absent=removed & {*run.classes, *absent})
    if _sources(run.store) <= _sources(store):  # else they would keep what the user has removed
        stored = replace(stored, earlier=trained.states)
    if is_behind and stored.basis:
        stored = replace(stored, basis=Basis.of(run).behind(stored.basis.digests))
    return save_run(store, run.name, stored, run.trained)


def _sources(store: KnowledgeStore) -> set[NamedNode]:
    return {row["source"] for row in store.select("store/run-sources")} - {*edit_graphs(store)}


def _task(
    store: KnowledgeStore,
    run: Run,
    shown: Collection[NamedNode],
    examples: Collection[NamedNode],
    wanted: set[NamedNode],
    returned: set[NamedNode],
    prompts: Prompts | None,
) -> tuple[Task, set[NamedNode]]:
    """The task, and those of the `wanted` classes that it would not have otherwise.

    The classes that were `shown` in training stay seen, and those with `examples` join them.
    """
    view, cpu = store.snapshot(), torch.device("cpu")
    graph = ClassGraph.of(view)
    present = {ref.node for ref in graph.classes}
    if not present.issuperset(shown):
        raise KgzslError(
            f"Some seen classes of the run {run.name} have left the store. Train again."
        )
    seen = {*shown, *examples} & present
    trained_on = split.head_classes(view, trained_wnids(run.backbone))
    if run.options.get("all_classes") and present:
        others = split.unseen_nodes(view, graph, seen, trained_on, None, not prompts).tolist()
        usual = {*seen, *(graph.classes[node].node for node in others)}
    else:
        usual = (run.classes.keys() - set(run.added)) | returned
    barred = view.classes.with_equivalents([*seen, *trained_on])
    unseen = split.node_ids(graph, (usual | wanted) - barred)
    if not len(unseen) and not (prompts and seen):
        raise KgzslError(f"The classes of the run {run.name} have left the store. Train again.")
    vectors = NodeVectors.of_run(view, graph.classes, run.options, cpu, prompts)
    whole = bool(run.options.get("all_classes"))
    task = Task(view, graph, split.node_ids(graph, seen), unseen, vectors, cpu, whole)
    return task, (wanted & present) - usual - (barred - seen)


def _outgrew(task: Task, run: Run) -> bool:
    """Whether the store has what only training gives a kernel: seen classes, or a new distance."""
    choice = {kind.strip() for kind in run.settings["knowledge"].split("+")}
    if any(choice & {"all", k} and f"{k}_rate" not in run.settings for k in distances(task)):
        return True
    head = split.head_classes(task.store, trained_wnids(run.backbone))
    return "data" not in run.options and not task.store.classes.with_equivalents(run.seen) >= {
        *head
    }


def _pathless(options: Mapping[str, Setting]) -> dict[str, Setting]:
    """kgzsl 0.1 recorded the absolute paths of files."""
    named = dict(options)
    for option in ("data", "vectors", "text_encoder"):
        if (path := Path(str(named.get(option, "")))).is_absolute():
            is_read_again = option != "data" and path.exists()
            named[option] = local_name_of(path) if is_read_again else path.name
    return named
