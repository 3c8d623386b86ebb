"""Name the classes of photos."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from pyoxigraph import NamedNode
from torch import Tensor

from kgzsl._util.devices import choose_device
from kgzsl._util.errors import KgzslError, some
from kgzsl._util.paths import StrPath
from kgzsl.classify.inputs import PhotoLike, Photos, encode
from kgzsl.classify.reasons import Reasoner
from kgzsl.classify.results import Guess, Prediction, Predictions
from kgzsl.classify.scorer import Scorer
from kgzsl.encoders.backbones import load_encoder
from kgzsl.encoders.protocol import Encoder
from kgzsl.explain.taxonomy import Taxonomy
from kgzsl.explain.wording import Templates
from kgzsl.store import KnowledgeStore, Run


class Classifier:
    """A run, loaded once to classify many photos, among `classes` or else all that it knows.

    It keeps to the store as it was when it was made. Threads can share it.
    """

    def __init__(
        self,
        store: KnowledgeStore,
        *,
        classes: Iterable[str] | None = None,
        run: str | Run | None = None,
        templates: StrPath | None = None,
        device: str = "auto",
    ) -> None:
        self.run = Run(store, run)
        self._device = choose_device(device)
        self._templates = Templates(templates)
        candidates = list(self.run.classes) if classes is None else self._candidates(classes)
        self._scorer = Scorer(self.run, candidates)

    def __repr__(self) -> str:
        return f"Classifier among {len(self._scorer.candidates):,} classes of {self.run.name}"

    def __call__(self, photo: PhotoLike, *, top: int = 3, explain: bool = False) -> Prediction:
        """Classify one photo."""
        first, *others = self.predict([photo], top=top, explain=explain)
        if others:
            raise KgzslError(f"{photo!r} holds several photos. Give it to `predict` or `pipe`.")
        return first

    def predict(self, photos: Photos, *, top: int = 3, explain: bool = False) -> Predictions:
        """Classify any photos. `explain` adds the reasons for each one's best class."""
        results = Predictions(self.run, self._templates)
        results += self.pipe(photos, top=top, explain=explain, unreadable=results.unreadable)
        return results

    def pipe(
        self,
        photos: Photos,
        *,
        top: int = 3,
        explain: bool = False,
        unreadable: list[str] | None = None,
    ) -> Iterator[Prediction]:
        """Like `predict`, as a stream. `unreadable` gets a message for each broken photo."""
        if top < 1:
            raise KgzslError(f"Cannot show the top {top} classes. Give a positive number.")
        reasoner = self._reasoner if explain else None
        broken = [] if unreadable is None else unreadable
        for batch in encode(photos, self.run.backbone, lambda: self.encoder, broken):
            rows = zip(batch.names, batch.photos, batch.features, self._scorer(batch.features))  # noqa: B905
            for name, photo, features, scores in rows:
                prediction = replace(self._prediction(name, scores, top), photo=photo)
                if reasoner:
                    prediction = replace(prediction, reasons=reasoner.reasons(prediction, features))
                yield prediction

    @cached_property
    def encoder(self) -> Encoder:
        return load_encoder(self.run.backbone, self._device)

    @cached_property
    def _reasoner(self) -> Reasoner:
        return Reasoner(self.run, self._scorer, lambda: self.encoder, self._templates)

    def _prediction(self, image: Path, scores: Tensor, top: int) -> Prediction:
        classes = self.run.store.classes
        values, columns = scores.topk(min(max(top, 2), len(scores)))
        nodes = [self._scorer.candidates[column] for column in columns.tolist()]
        guesses = [
            Guess(classes.ref(node), round(score, 4), self.run.is_seen(node))
            for node, score in zip(nodes, values.tolist(), strict=True)
        ]
        prediction = Prediction(image, guesses[:top], guesses[1] if len(guesses) > 1 else None)
        related = prediction.is_close_call and Taxonomy(self.run.store).relation(*nodes[:2])
        if related and related[0] == "sibling":
            return replace(prediction, fallback=classes.ref(related[1]))
        return prediction

    def _candidates(self, names: Iterable[str]) -> list[NamedNode]:
        refs = self.run.find_all(names)
        if missing := [ref for ref in refs if ref.node not in self.run.classes]:
            raise KgzslError(
                f"The run {self.run.name} has no classifier for {some(missing)}. "
                "Train again with them."
            )
        return [ref.node for ref in refs]


def predict(
    store: KnowledgeStore,
    photos: Photos,
    *,
    classes: Iterable[str] | None = None,
    top: int = 3,
    explain: bool = False,
    run: str | Run | None = None,
    templates: StrPath | None = None,
    device: str = "auto",
) -> Predictions:
    """Classify photos: paths of files or folders, bytes, PIL images, arrays, or saved features.

    The candidates are `classes`, or else all that the run knows. `explain` adds the reasons for
    each photo's best class. For many calls, make a `Classifier` once.
    """
    classifier = Classifier(store, classes=classes, run=run, templates=templates, device=device)
    return classifier.predict(photos, top=top, explain=explain)
