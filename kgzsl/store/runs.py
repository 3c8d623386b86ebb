"""Training runs as RDF: `learn` writes them, and `classify` and `explain` read them."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from itertools import count
from typing import TYPE_CHECKING, Any

from pyoxigraph import Literal, NamedNode, Triple

from kgzsl._util.errors import KgzslError, some
from kgzsl._util.progress import log
from kgzsl.store.facts import chosen_facts
from kgzsl.store.knowledge import Knowledge
from kgzsl.store.names import ClassRef
from kgzsl.store.origins import digest
from kgzsl.store.results import to_python
from kgzsl.store.run_facts import RUN_FACTS, RunFacts
from kgzsl.store.staleness import Basis, stale_sources
from kgzsl.store.transaction import Transaction, provenance
from kgzsl.store.vocab import KG, PROV, RDF, RDFS, mint

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from kgzsl.store.store import GraphInfo, KnowledgeStore

Setting = str | int | float | bool

LOOK_ALIKES = 2  # for each class

NEVER_TRAINED_ON, NO_PHOTOS_GIVEN = "never trained on", "no photos given"
UNSEEN_MEANINGS = {
    NEVER_TRAINED_ON: "Unseen means that the backbone was never trained on the class.",
    NO_PHOTOS_GIVEN: "Unseen only means that you gave no photo: the backbone may know the class.",
}


def unseen_meaning(backbone: str) -> str:
    """Only a timm model's tag can vouch that it learned no classes but those of its head.

    >>> [unseen_meaning(name) for name in ["resnet50.tv_in1k", "convnext_tiny.in12k_ft_in1k"]]
    ['never trained on', 'no photos given']
    """
    tag = "" if "/" in backbone else backbone.partition(".")[2]
    # Fine-tuned weights (ft), and those distilled from a larger model, had a larger set before.
    is_strict = re.search(r"in\d+k", tag) and not re.search(r"ft_|ssld|usi_|mim_", tag)
    return NEVER_TRAINED_ON if is_strict else NO_PHOTOS_GIVEN


@dataclass(frozen=True)
class Imsc:
    """An impressive seen class: one that an unseen class's classifier draws on."""

    ref: ClassRef
    weight: float | None  # None where a user chose the class
    triples: tuple[Triple, ...] = field(default=(), repr=False)  # where the store says so


@dataclass(frozen=True)
class LookAlike:
    """A class whose classifier is near another's, and that is neither above nor below it."""

    ref: ClassRef
    similarity: float | None  # the classifiers' cosine, or None where a user chose the class
    triples: tuple[Triple, ...] = field(default=(), repr=False)


@dataclass(frozen=True)
class RunRecord:
    """All that is stored of a run. `seen` and `unseen` are in the order of their IRIs."""

    sources: Sequence[GraphInfo]  # as they were when training began
    options: Mapping[str, Setting]  # what it was given
    fitted: Mapping[str, Setting]  # what it chose, and its final loss
    versions: Mapping[str, str]
    seen: Sequence[ClassRef]
    unseen: Sequence[ClassRef]
    imscs: Sequence[Sequence[Imsc]]  # for each unseen class
    decisive: Sequence[Sequence[tuple[NamedNode, float]]]  # attributes, for each or for none
    derivation: str
    model_kind: str
    arrays: Mapping[str, NDArray[Any]]
    basis: Basis | None = None  # without one, any later load makes it stale
    added: Collection[NamedNode] = ()  # see `Run.added`
    absent: Collection[NamedNode] = ()  # those that it had until an edit removed them
    # See `Run.earlier`. A state is the name of a file of arrays, or else new arrays.
    earlier: Mapping[str, str | Mapping[str, NDArray[Any]]] = field(default_factory=dict)
    look_alikes: Mapping[tuple[NamedNode, NamedNode], float] = field(default_factory=dict)


class Run:
    """A trained model in the store: the one called `name`, or else the latest.

    A notice says so if the run is stale, unless `quiet` is set. Given a `Run`, it is the one of
    that name in the store as it is now.
    """

    def __init__(
        self, store: KnowledgeStore, name: str | Run | None = None, quiet: bool = False
    ) -> None:
        name = name.name if isinstance(name, Run) else name
        self.store = store.snapshot()
        runs = stored_runs(self.store)
        if not runs:
            raise KgzslError("The store has no run yet. Train one with `kgzsl train`.")
        if name is not None and name not in runs:
            raise KgzslError(f"There is no run called {name!r}. The runs are: {', '.join(runs)}.")
        self.name: str = name or list(runs)[-1]
        self.node: NamedNode = runs[self.name]
        if not quiet and (changed := self.stale_sources()):
            log.warning(
                "The run %s is stale: %s changed after it. `kgzsl train` makes a fresh one.",
                self.name,
                some(changed),
            )

    def __repr__(self) -> str:
        return (
            f"Run {self.name}: {self.settings['model']} on {self.backbone}, "
            f"{len(self.seen):,} seen and {len(self.unseen):,} unseen classes. "
            f"{UNSEEN_MEANINGS[self.unseen_means]}"
        )

    @cached_property
    def options(self) -> dict[str, Any]:
        """What it was trained with."""
        return self._settings(fitted=False)

    @cached_property
    def fitted(self) -> dict[str, Any]:
        """What the learner chose."""
        return self._settings(fitted=True)

    @cached_property
    def settings(self) -> dict[str, Any]:
        return self.options | self.fitted

    @property
    def backbone(self) -> str:
        return self.settings["backbone"]

    @property
    def unseen_means(self) -> str:
        """A key of `UNSEEN_MEANINGS`."""
        return self.settings.get("unseen_means") or unseen_meaning(self.backbone)

    @cached_property
    def facts(self) -> list[str]:
        """Those of `FACTS` that its classifiers start from, if they start from prompts."""
        return chosen_facts(self.options["facts"]) if "facts" in self.options else []

    @property
    def model_kind(self) -> str | None:
        return next((kind.value for kind in self.values(KG.modelKind)), None)

    @cached_property
    def seen(self) -> list[NamedNode]:
        return self.values(KG.seenClass)

    @cached_property
    def unseen(self) -> list[NamedNode]:
        return self.values(KG.unseenClass)

    @cached_property
    def added(self) -> list[NamedNode]:
        """The classes that it has only since `add` named them."""
        return self.values(KG.addedClass)

    @cached_property
    def classes(self) -> dict[NamedNode, int]:
        """The column of each class in the run's scores: the seen classes, then the unseen."""
        return {node: column for column, node in enumerate([*self.seen, *self.unseen])}

    @property
    def split_hash(self) -> str:
        """The same for all runs with these seen and unseen classes."""
        return self.values(KG.splitHash)[0].value

    @property
    def trained(self) -> Literal:
        """When it was trained, which orders the runs."""
        return self.values(PROV.generatedAtTime)[0]

    def stale_sources(self) -> list[str]:
        """The sources in which knowledge that the run used has changed: none, if it is current.

        For a run of kgzsl 0.1, they are all that were loaded or removed after it.
        """
        return stale_sources(self)

    def knowledge(self) -> Knowledge:
        """What it would read from the store as that is now."""
        return Knowledge(self.store, self.options, self.model_kind, self.seen, self.unseen)

    def is_seen(self, node: NamedNode) -> bool:
        return self.classes.get(node, len(self.seen)) < len(self.seen)

    def find(self, name: str | ClassRef) -> ClassRef:
        """Look a class up, preferring the senses that this run knows."""
        return self.store.classes.find(name, prefer=self.classes)

    def ref(self, node: NamedNode) -> ClassRef:
        """One of its classes. One whose source was removed keeps the name that it had."""
        if self.store.classes.is_gone(node) and (facts := self._kept_facts.get(node.value)):
            return ClassRef(node, facts["name"][0])
        return self.store.classes.ref(node)

    def imscs(self, unseen: NamedNode) -> list[Imsc]:
        """The impressive seen classes of a class, the weightiest first."""
        found = []
        for row in self.store.classes.lookups("store/run-imscs", unseen, run=self.node):
            cited = tuple(_transfer(row["transfer"], unseen, row["seen"], row["weight"]))
            found.append(Imsc(self.ref(row["seen"]), to_python(row["weight"]), cited))
        return sorted(found, key=lambda imsc: (-(imsc.weight or 0), imsc.ref.iri))

    def look_alikes(self, node: NamedNode) -> list[LookAlike]:
        """The nearest first. A run of kgzsl 0.1 has none."""
        rows = self.store.classes.lookups("store/run-look-alikes", node, run=self.node)
        rows = sorted(rows, key=lambda row: (-float(row["similarity"].value), row["other"].value))
        return [
            LookAlike(
                self.ref(row["other"]),
                to_python(row["similarity"]),
                tuple(_pair(row["pair"], node, row["other"], row["similarity"])),
            )
            for row in rows[:LOOK_ALIKES]
        ]

    def decisive(self, unseen: NamedNode) -> dict[NamedNode, list[Triple]]:
        """The attributes that carry a class's decisions, with the triples that say so."""
        rows = self.store.classes.lookups("store/run-attributes", unseen, run=self.node)
        return {r["attribute"]: _role(r["role"], unseen, r["attribute"], r["weight"]) for r in rows}

    def arrays(self) -> dict[str, NDArray[Any]]:
        """Those of its model."""
        arrays = self.store.arrays(self.arrays_file)
        return {name: array for name, array in arrays.items() if name != RUN_FACTS}

    @property
    def arrays_file(self) -> str:
        return self.values(KG.arrays)[0].value

    @cached_property
    def earlier(self) -> dict[str, str]:
        """The files of the states that it had before it followed changes, by their names."""
        rows = self.store.select("store/run-states", run=self.node)
        return {row["name"].value: row["file"].value for row in rows}

    def values(self, property: NamedNode) -> list[Any]:
        """The RDF terms that the run has for a property."""
        rows = self.store.select("store/values", resource=self.node, property=property)
        return sorted((row["value"] for row in rows), key=lambda term: term.value)

    @cached_property
    def _kept_facts(self) -> dict[str, dict[str, list[str]]]:
        packed = self.store.arrays(self.arrays_file).get(RUN_FACTS)
        return {} if packed is None else RunFacts.unpack(packed).classes

    def _settings(self, fitted: bool) -> dict[str, Any]:
        rows = self.store.select("store/run-settings", run=self.node)
        return {r["name"].value: to_python(r["value"]) for r in rows if bool(r["fitted"]) == fitted}


def stored_runs(store: KnowledgeStore) -> dict[str, NamedNode]:
    """The graph of each run by its name, oldest first."""
    return {row["name"].value: row["run"] for row in store.select("runs")}


def latest_run(store: KnowledgeStore, name: str | None = None) -> Run | None:
    """The run of this name or else the latest, if the store has any."""
    return Run(store, name, quiet=True) if stored_runs(store) else None


def save_run(
    store: KnowledgeStore, name: str | None, record: RunRecord, trained: Literal | None = None
) -> Run:
    """Store a run under `name`, in place of any such run, or else under a new name.

    `trained` is the time that it keeps, where it is only brought up to date.
    """
    with store.write(only_runs=True) as transaction:
        is_replacing = not trained and name in stored_runs(store)
        earlier = _summary(Run(store, name, quiet=True)) if is_replacing else None
        if name is None:
            taken = {graph.name for graph in store.info()}
            numbered = (f"{record.options['model']}-{number}" for number in count(1))
            name = next(candidate for candidate in numbered if candidate not in taken)
        run = mint("run", name)
        origins = [NamedNode(graph.iri) for graph in record.sources]
        basis = record.basis or Basis.dated(store)
        about = [*provenance(run, KG.Run, name, origins, trained), *basis.triples(run)]
        arrays = Triple(run, KG.arrays, transaction.save_arrays(record.arrays))
        for when, kept in record.earlier.items():
            about += _state(name, when, kept, transaction)
        transaction.replace(run, [*about, arrays, *_describe(name, record)])
        store.close()  # so that the write can delete the state before it
    if earlier:
        log.warning("Replaced the earlier run %s: %s", name, earlier)
    return Run(store, name)


def _state(
    name: str, when: str, kept: str | Mapping[str, NDArray[Any]], transaction: Transaction
) -> list[Triple]:
    state = mint("run", name, "state", when)
    file = Literal(kept) if isinstance(kept, str) else transaction.save_arrays(kept)
    return [
        Triple(mint("run", name), KG.earlierState, state),
        Triple(state, KG.name, Literal(when)),
        Triple(state, KG.arrays, file),
    ]


def _summary(run: Run) -> str:
    when = run.trained.value[:16].replace("T", " ")
    return f"{run.settings['model']} on {run.backbone}, trained {when} UTC"


def _describe(name: str, record: RunRecord) -> Iterator[Triple]:
    run = mint("run", name)
    yield Triple(run, KG.derivation, Literal(record.derivation))
    yield Triple(run, KG.modelKind, Literal(record.model_kind))
    yield from (Triple(mint("run", name, key), RDF.type, KG.FittedSetting) for key in record.fitted)
    settings = {**record.options, **record.fitted}
    for link, values in [(KG.setting, settings), (KG.version, record.versions)]:
        for key, value in values.items():
            entry = mint("run", name, key)
            yield Triple(run, link, entry)
            yield Triple(entry, RDFS.label, Literal(key))
            yield Triple(entry, RDF.value, Literal(value))
    split = repr([[ref.iri for ref in part] for part in (record.seen, record.unseen)])
    yield Triple(run, KG.splitHash, Literal(sha256(split.encode()).hexdigest()[:16]))
    yield from (Triple(run, KG.seenClass, ref.node) for ref in record.seen)
    yield from (Triple(run, KG.addedClass, node) for node in record.added)
    yield from (Triple(run, KG.absentClass, node) for node in record.absent)
    for (one, other), similarity in record.look_alikes.items():
        # Numbered pairs would all be written again whenever an edit brought or took one.
        pair = NamedNode(f"{run.value}:pair-{digest(one.value + other.value)}")
        yield from _pair(pair, one, other, Literal(similarity))
    decisive = record.decisive or [()] * len(record.unseen)
    for ref, imscs, attributes in zip(record.unseen, record.imscs, decisive, strict=True):
        yield Triple(run, KG.unseenClass, ref.node)
        for rank, imsc in enumerate(imscs, 1):
            transfer = mint("run", name, ref.id, f"imsc-{rank}")
            yield from _transfer(transfer, ref.node, imsc.ref.node, Literal(imsc.weight or 0.0))
        for rank, (attribute, share) in enumerate(attributes, 1):
            role = mint("run", name, ref.id, f"attribute-{rank}")
            yield from _role(role, ref.node, attribute, Literal(round(share, 4)))


def _pair(node: NamedNode, one: NamedNode, other: NamedNode, similarity: Literal) -> list[Triple]:
    return [
        Triple(node, KG.lookAlike, one),
        Triple(node, KG.lookAlike, other),
        Triple(node, KG.similarity, similarity),
    ]


def _role(
    node: NamedNode, unseen: NamedNode, attribute: NamedNode, weight: Literal
) -> list[Triple]:
    return [
        Triple(unseen, KG.decidedBy, node),
        Triple(node, KG.decisiveAttribute, attribute),
        Triple(node, KG.weight, weight),
    ]


def _transfer(node: NamedNode, unseen: NamedNode, seen: NamedNode, weight: Literal) -> list[Triple]:
    return [
        Triple(unseen, KG.imsc, node),
        Triple(node, KG.fromClass, seen),
        Triple(node, KG.weight, weight),
    ]
