"""The store that a server works on, and all that it has worked out from its present state."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from threading import Lock

from fastapi import HTTPException

from kgzsl import defaults
from kgzsl.classify.classifier import Classifier
from kgzsl.classify.inputs import Encoded
from kgzsl.classify.results import Prediction
from kgzsl.store import ClassRef, KnowledgeStore, Run
from kgzsl.store.catalogue import Catalogue
from kgzsl.store.examples import Example, of_backbone, stored_examples
from kgzsl.store.runs import latest_run
from kgzsl.web.server.memory import give_back

_CLASSIFIERS = 4  # choices of candidates that stay loaded


@dataclass(frozen=True)
class Choice:
    """What a client chooses for its photos' answers."""

    classes: tuple[ClassRef, ...] = ()
    under: tuple[ClassRef, ...] = ()
    confidence: float = defaults.CONFIDENCE
    top: int = 3

    def decide(self, classifier: Classifier, batch: Encoded, explain: bool) -> Iterator[Prediction]:
        return classifier.decide(batch, top=self.top, explain=explain, confidence=self.confidence)


class State:
    """One generation of the store, which never changes. Threads share it."""

    def __init__(self, store: KnowledgeStore, run: str | None, device: str) -> None:
        self.store = store.snapshot()
        self.run = latest_run(self.store, run)
        self.catalogue = Catalogue(self.store, self.run)
        self._device = device
        self._classifiers: dict[object, Classifier] = {}
        self._loading = Lock()

    @property
    def trained(self) -> Run:
        if not self.run:
            raise HTTPException(409, "The store has no run yet. Train one first.")
        return self.run

    def find(self, name: str) -> ClassRef:
        return (self.run or self.store).find(name)

    def classifier(self, choice: Choice) -> Classifier:
        """The one for the choice's candidates, whatever its confidence."""
        key = frozenset(choice.classes), frozenset(choice.under)
        with self._loading:
            found = self._classifiers.pop(key, None) or Classifier(
                self.store, classes=choice.classes or None, under=choice.under,
                run=self.trained, device=self._device,
            )  # fmt: skip
            self._classifiers = dict([*self._classifiers.items(), (key, found)][-_CLASSIFIERS:])
        return found

    @cached_property
    def examples(self) -> list[Example]:
        """Those that the run can use."""
        return of_backbone(stored_examples(self.store), self.trained.backbone)


class Workspace:
    """Follows each write to the store, by this process or by another."""

    def __init__(
        self, store: KnowledgeStore, run: str | None, device: str, read_only: bool
    ) -> None:
        self.run = run
        self.device = device
        self.read_only = read_only
        self.store = copy.copy(store)
        self._state: State | None = None
        self._reading = Lock()
        self._writing = Lock()

    def state(self) -> State | None:
        """None until the store is first written."""
        with self._reading:
            if not self.store.exists:
                return None
            if not self._state or self._state.store.generation != self.store.generation:
                self._state = None
                give_back()  # a classifier's cycles would hold its arrays, and its files on disk
                self._state = State(self.store, self.run, self.device)
            return self._state

    @contextmanager
    def writing(self) -> Iterator[KnowledgeStore]:
        """The store, for one request at a time. What the block wrote is on disk when it ends."""
        if self.read_only:
            raise HTTPException(403, "This server is read-only, so it changes nothing.")
        with self._writing, copy.copy(self.store) as store:
            yield store
