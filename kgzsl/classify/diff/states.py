"""A run as it is now, or as it was before it followed a change."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import torch
from pyoxigraph import NamedNode
from torch import Tensor
from torch.nn.functional import normalize

from kgzsl._util.errors import KgzslError
from kgzsl.model.base import Model
from kgzsl.model.stored import load_model
from kgzsl.model.training_photos import TrainingPhotos, training_photos
from kgzsl.store import ClassRef, KnowledgeStore, Run
from kgzsl.store.run_facts import OLDEST, PREVIOUS, RUN_FACTS, RunFacts
from kgzsl.store.runs import stored_runs


@dataclass(frozen=True)
class State:
    name: str
    run: Run
    model: Model
    facts: RunFacts
    knows_facts: bool  # a stale run of kgzsl 0.1 does not, and `facts` are then the store's

    @classmethod
    def named(cls, store: KnowledgeStore, name: str | Run | None) -> Self:
        """A run, by default the latest, or else `RUN@previous` or `RUN@oldest`."""
        run_name, _, when = name.rpartition("@") if isinstance(name, str) else ("", "", "")
        if name in stored_runs(store) or when not in (PREVIOUS, OLDEST):
            return cls.of(Run(store, name, quiet=True))
        return cls.of(Run(store, run_name or None, quiet=True), when)

    @classmethod
    def of(cls, run: Run, when: str = "") -> Self:
        if when == PREVIOUS and when not in run.earlier:
            raise KgzslError(
                f"The run {run.name} has no earlier state: it has followed no edit or addition "
                "since it was trained, or since a source was removed. Name two runs to compare."
            )
        arrays = run.store.arrays(run.earlier.get(when) or run.arrays_file)
        packed = arrays.pop(RUN_FACTS, None)
        return cls(
            f"{run.name}@{when}" if when else run.name,
            run,
            load_model(run, {name: torch.from_numpy(array) for name, array in arrays.items()}),
            RunFacts.read(run.store, [*run.classes]) if packed is None else RunFacts.unpack(packed),
            knows_facts=packed is not None or not run.stale_sources(),
        )

    @cached_property
    def columns(self) -> dict[str, int]:
        """Of each class's IRI."""
        return {iri: column for column, iri in enumerate(self.facts.columns)}

    def ref(self, iri: str) -> ClassRef:
        return ClassRef(NamedNode(iri), self.facts.classes[iri]["name"][0])

    @cached_property
    def training_photos(self) -> TrainingPhotos:
        return training_photos(self.run)

    @cached_property
    def directions(self) -> Tensor:
        """For each class, the unit vector of features along which its score rises.

        It is measured from the scores, so that those of any two models on one backbone compare.
        """
        axes = torch.eye(self.model.width)
        return normalize((self.model.scores(axes) - self.model.scores(-axes)).T)
