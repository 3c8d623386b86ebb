"""Set up a task from the store and a backbone's head, or from labelled photos."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import torch
from pyoxigraph import NamedNode
from torch.nn.functional import normalize

from kgzsl import defaults
from kgzsl._util.devices import choose_device
from kgzsl._util.errors import KgzslError, some
from kgzsl._util.paths import StrPath
from kgzsl.datasets import Dataset, open_dataset
from kgzsl.datasets.folders import PhotoFolders
from kgzsl.encoders.backbone import Backbone
from kgzsl.encoders.pretrained import full_name, trained_wnids
from kgzsl.learn import split
from kgzsl.learn.examples import SeenModel, fit_seen
from kgzsl.learn.split import ClassList
from kgzsl.learn.task import Task
from kgzsl.learn.vectors import NodeVectors
from kgzsl.store import ClassRef, KnowledgeStore


@dataclass(frozen=True)
class Problem:
    """What to learn from. `train` documents the fields."""

    backbone: str | None = None
    data: StrPath | None = None
    labels: StrPath | None = None
    seen: ClassList | None = None
    unseen: ClassList | None = None
    vectors: str = defaults.VECTORS
    text_encoder: str = defaults.TEXT_ENCODER
    device: str = "auto"

    @cached_property
    def dataset(self) -> Dataset | None:
        return open_dataset(self.data) if self.data else None

    @cached_property
    def backbone_name(self) -> str:
        """With its tag, or `unknown` for features that do not say and were given no backbone."""
        given = self.backbone and full_name(self.backbone)
        if not self.dataset or isinstance(self.dataset, PhotoFolders):
            return given or defaults.BACKBONE
        self.dataset.require_backbone(given or defaults.UNKNOWN_BACKBONE)
        return given or self.dataset.backbone or defaults.UNKNOWN_BACKBONE

    def task(self, store: KnowledgeStore, keep_examples: bool = False) -> Task:
        device = choose_device(self.device)
        store = store.snapshot()
        graph = store.to_dgl()
        vectors = NodeVectors(store, graph.classes, self.vectors, self.text_encoder, device)
        head = split.head_classes(store, self._trained_wnids())
        chosen = None if self.unseen is None else split.listed(store, self.unseen)
        named = self.dataset.classes(self.labels, store.find) if self.dataset else {}
        if chosen is None and self.dataset and self.dataset.unseen:
            chosen = {ref for name, ref in named.items() if name in self.dataset.unseen}
        available = {ref.node for ref in set(named.values()) - (chosen or set())} if named else head
        seen = split.node_ids(graph, self._restricted(store, available))
        if len(seen) < 2:
            raise KgzslError(self._too_few_seen())
        refs = [graph.classes[node] for node in seen.tolist()]
        unseen = split.unseen_nodes(store, graph, [ref.node for ref in refs], head, chosen)
        if not self.dataset:
            rows = Backbone(self.backbone_name).classifiers()
            # What all rows share does not help to tell classes apart, and can dwarf what does.
            classifiers = normalize((rows - rows.mean(dim=0))[[head[ref.node] for ref in refs]])
            return Task(store, graph, seen, unseen, classifiers, vectors, device, chosen is None)
        model = self._fit(self.dataset, named, refs, device, keep_examples)
        return Task(
            store,
            graph,
            seen,
            unseen,
            model.classifiers,
            vectors,
            device,
            chosen is None,
            model.whitening,
            model.examples,
        )

    def _trained_wnids(self) -> list[str]:
        # xlsa17's features come from a ResNet-101 that was trained on ILSVRC-2012.
        is_xlsa = self.dataset and self.dataset.unseen
        return trained_wnids(self.backbone_name) or trained_wnids(
            defaults.BACKBONE if is_xlsa else ""
        )

    def _restricted(
        self, store: KnowledgeStore, available: Collection[NamedNode]
    ) -> Collection[NamedNode]:
        if self.seen is None:
            return available
        wanted = split.listed(store, self.seen)
        if missing := sorted(str(ref) for ref in wanted if ref.node not in available):
            raise KgzslError(
                f"{some(missing)} cannot count as seen: it is listed as unseen too, or neither the "
                "backbone nor the training data has it. Take it out of the seen classes."
            )
        return {ref.node for ref in wanted}

    def _too_few_seen(self) -> str:
        if self.dataset:
            return f"{self.data} has fewer than two classes to train on. Add photos of more."
        return (
            f"The store has fewer than two classes that {self.backbone_name} was trained on. "
            "Load WordNet, give your classes WordNet ids, or train on photos with --images."
        )

    def _fit(
        self,
        data: Dataset,
        named: dict[str, ClassRef],
        seen: list[ClassRef],
        device: torch.device,
        keep: bool,
    ) -> SeenModel:
        position = {ref: number for number, ref in enumerate(seen)}
        label = {name: position[ref] for name, ref in named.items() if ref in position}
        batches = (
            (features, torch.tensor([label[name] for name in names]))
            for features, names in data.batches(label, "train", self.backbone_name, device)
        )
        model = fit_seen(batches, len(seen), keep)
        if empty := [ref for ref, count in zip(seen, model.counts, strict=True) if not count]:
            raise KgzslError(f"{data.path} has nothing to train {some(empty)} on. Add its photos.")
        return model
