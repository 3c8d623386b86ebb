"""Set up a task from the store, and from labelled photos or a backbone's head."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

from pyoxigraph import NamedNode
from torch.nn.functional import normalize

from kgzsl import defaults
from kgzsl._util.devices import choose_device
from kgzsl._util.errors import KgzslError, some
from kgzsl._util.paths import StrPath
from kgzsl.datasets import Dataset, PhotoSet, open_dataset
from kgzsl.encoders.backbones import full_name, reads_text, trained_wnids
from kgzsl.learn import split
from kgzsl.learn.examples import fit_seen
from kgzsl.learn.moments import moments_of
from kgzsl.learn.photo_stream import PhotoStream
from kgzsl.learn.task import Task
from kgzsl.learn.vectors import NodeVectors, VectorOptions
from kgzsl.model.training_photos import example_photos
from kgzsl.store import ClassRef, KnowledgeStore
from kgzsl.store.class_lists import ClassList
from kgzsl.store.graph import ClassGraph
from kgzsl.store.runs import unseen_meaning


@dataclass(frozen=True)
class Problem:
    """What to learn from. `train` documents the fields."""

    backbone: StrPath | None = None
    data: StrPath | None = None
    labels: StrPath | None = None
    seen: ClassList | None = None
    unseen: ClassList | None = None
    vectors: VectorOptions = VectorOptions()  # noqa: RUF009 (it is frozen)
    device: str = "auto"
    default_backbone: str = defaults.PAPERS_BACKBONE

    @cached_property
    def dataset(self) -> Dataset | None:
        return open_dataset(self.data) if self.data else None

    @cached_property
    def backbone_name(self) -> str:
        """With its tag, or `unknown` for features that do not say and were given no backbone."""
        given = full_name(self.backbone) if self.backbone else None
        if not self.dataset or isinstance(self.dataset, PhotoSet):
            return given or self.default_backbone
        self.dataset.require_backbone(given or defaults.UNKNOWN_BACKBONE)
        return given or self.dataset.backbone or defaults.UNKNOWN_BACKBONE

    @property
    def unseen_means(self) -> str:
        return unseen_meaning(self._pretrained_as)

    def task(self, store: KnowledgeStore, keep_examples: bool = False) -> Task:
        """For a learner that starts from the classifiers of the seen classes."""
        store = store.snapshot()
        head = split.head_classes(store, trained_wnids(self._pretrained_as))
        named, chosen = self._classes(store)
        available = {ref.node for ref in set(named.values()) - (chosen or set())} if named else head
        task = self._unfitted(store, self._restricted(store, available), chosen)
        if len(task.seen) < 2:
            raise KgzslError(self._too_few_seen())
        seen = [ref.node for ref in task.classes(task.seen)]
        task = replace(task, unseen=split.unseen_nodes(store, task.hierarchy, seen, head, chosen))
        if not len(task.unseen):
            raise KgzslError("There are no unseen classes. Load more, or list some as unseen.")
        if not self.dataset:
            from kgzsl.encoders.timm_models import head_classifiers

            rows = head_classifiers(self.backbone_name)
            # What all rows share does not help to tell classes apart, and can dwarf what does.
            rows = rows - rows.mean(dim=0)
            return replace(task, classifiers=normalize(rows[[head[node] for node in seen]]))
        photos = PhotoStream(self.dataset, named, task, self.backbone_name)
        model = fit_seen(photos, len(seen), keep_examples)
        return replace(
            photos.noted_in(task),
            classifiers=model.classifiers,
            whitening=model.whitening,
            examples=model.examples,
        )

    def prompt_task(self, store: KnowledgeStore) -> Task:
        """For a learner that starts from prompts. Any class may have photos, or none."""
        store = store.snapshot()
        named, chosen = self._classes(store)
        shown = {ref.node for ref in named.values()}
        available = {*shown, *example_photos(store, self.backbone_name)}
        available -= {ref.node for ref in chosen or ()}
        task = self._unfitted(store, self._restricted(store, available), chosen)
        seen = [ref.node for ref in task.classes(task.seen)]
        unseen = split.unseen_nodes(store, task.hierarchy, seen, (), chosen, related_only=False)
        task = replace(task, unseen=unseen)
        if not len(task.nodes):
            raise KgzslError("The store has no classes. Load a taxonomy, or WordNet.")
        if not self.dataset or shown.isdisjoint(seen):
            return task
        photos = PhotoStream(self.dataset, named, task, self.backbone_name)
        moments = moments_of(photos, len(seen))
        return replace(photos.noted_in(task), moments=moments)

    @property
    def _pretrained_as(self) -> str:
        # xlsa17's features come from a ResNet-101 that was trained on ILSVRC-2012.
        is_xlsa = self.dataset and self.dataset.unseen
        is_unknown = self.backbone_name == defaults.UNKNOWN_BACKBONE
        return defaults.PAPERS_BACKBONE if is_xlsa and is_unknown else self.backbone_name

    def _classes(self, store: KnowledgeStore) -> tuple[dict[str, ClassRef], set[ClassRef] | None]:
        """The class of each name in the data, and the classes that were chosen as unseen."""
        chosen = None if self.unseen is None else split.listed(store, self.unseen)
        named = self.dataset.classes(self.labels, store.find) if self.dataset else {}
        if chosen is None and self.dataset and self.dataset.unseen:
            chosen = {ref for name, ref in named.items() if name in self.dataset.unseen}
        return named, chosen

    def _unfitted(
        self, store: KnowledgeStore, seen: Collection[NamedNode], chosen: set[ClassRef] | None
    ) -> Task:
        device, graph = choose_device(self.device), ClassGraph.of(store)
        vectors = NodeVectors.create(store, graph.classes, self.vectors, self.backbone_name, device)
        nodes = split.node_ids(graph, seen)
        return Task(store, graph, nodes, nodes[:0], vectors, device, chosen is None)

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
        if reads_text(self.backbone_name):
            return "This learner needs seen classes. Give it photos, or use the default learner."
        return (
            f"The store has fewer than two classes that {self.backbone_name} was trained on. "
            "Load WordNet, give your classes WordNet ids, train on photos, or use the default "
            "backbone, which needs none."
        )
