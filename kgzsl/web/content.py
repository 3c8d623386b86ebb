"""The data that the page's script draws from. `docs/report.md` describes its keys."""

from base64 import b64encode
from collections.abc import Sequence
from io import BytesIO
from typing import TYPE_CHECKING, Any

from pyoxigraph import NamedNode

from kgzsl.classify.metrics import Evaluation
from kgzsl.classify.results import Contribution, Guess, Prediction, Reasons, percent
from kgzsl.explain import Explanation
from kgzsl.store import ClassRef, Imsc, KnowledgeStore, Run
from kgzsl.store.vocab import class_id
from kgzsl.web.citations import Citations, Numbering
from kgzsl.web.tree import Trees

if TYPE_CHECKING:
    from kgzsl.encoders.photos import Photo

Json = dict[str, Any]

_THUMBNAIL = 224


class Content:
    """Turns results into JSON, in which a class is its position in `classes`."""

    def __init__(self, store: KnowledgeStore, run: Run | None) -> None:
        self._store = store
        self._run = run
        self._numbers: Numbering[NamedNode] = Numbering()
        self._citations = Citations(store)
        self._trees = Trees(store)

    def data(
        self,
        explanations: Sequence[Explanation],
        predictions: Sequence[Prediction],
        evaluation: Evaluation | None,
    ) -> Json:
        results = {
            "explanations": [self._explanation(each) for each in explanations],
            "photos": [self._photo(each) for each in predictions],
            "evaluation": evaluation and self._evaluation(evaluation),
        }
        classes = [self._class(node) for node in self._numbers]
        return {**results, "classes": classes, **self._citations.tables()}

    def _number(self, ref: ClassRef) -> int:
        return self._numbers[ref.node]

    def _class(self, node: NamedNode) -> Json:
        label, *synonyms = self._store.classes.names(node)
        return {
            "id": class_id(node),
            "label": label,
            "synonyms": synonyms,
            "gloss": self._store.classes.gloss(node),
            "seen": bool(self._run and self._run.is_seen(node)),
        }

    def _explanation(self, explanation: Explanation) -> Json:
        return {
            **self._family(explanation.ref, explanation.imscs),
            "sentences": [self._citations.sentence(each) for each in explanation.sentences],
        }

    def _family(self, ref: ClassRef, imscs: Sequence[Imsc]) -> Json:
        tree = self._trees.around(ref.node, [imsc.ref.node for imsc in imscs])
        return {
            "class": self._number(ref),
            "imscs": [[self._number(imsc.ref), imsc.weight] for imsc in imscs],
            "tree": [[self._numbers[each.node], each.depth, each.skipped] for each in tree],
        }

    def _photo(self, prediction: Prediction) -> Json:
        reasons, best = prediction.reasons, prediction.guesses[0].member
        imscs = self._run.imscs(best.node) if self._run else []
        jpeg = (reasons and reasons.picture) or _thumbnail(prediction.photo)
        return {
            "name": "/".join(prediction.image.parts[-2:]),  # the page is for passing on
            "picture": f"data:image/jpeg;base64,{b64encode(jpeg).decode()}",
            "guesses": [self._guess(guess) for guess in prediction.guesses],
            "runnerUp": prediction.runner_up and self._guess(prediction.runner_up),
            "answer": prediction.verdict,
            "status": prediction.status,
            "family": self._family(best, imscs) if imscs else None,
            "reasons": reasons and self._reasons(reasons),
        }

    def _guess(self, guess: Guess) -> Json:
        return {
            "class": self._number(guess.ref),
            "score": guess.score,
            "probability": percent(guess.probability),
        }

    def _reasons(self, reasons: Reasons) -> Json:
        return {
            "contributions": [self._part(part) for part in reasons.contributions],
            "remainder": reasons.remainder,
            "differences": [self._part(part) for part in reasons.differences],
            "otherDifferences": reasons.other_differences,
            "measured": [sentence.text for sentence in reasons.measured],
            "known": [self._citations.sentence(sentence) for sentence in reasons.known],
        }

    def _part(self, part: Contribution) -> Json:
        number = self._number(part.ref)
        return {"kind": part.kind, "class": number, "amount": part.amount, "heat": part.heat}

    def _evaluation(self, evaluation: Evaluation) -> Json:
        ranks = evaluation.ranks
        return evaluation.to_dict() | {
            "per_class": [
                {"class": self._number(ref), "accuracy": share, "photos": ranks[ref].total()}
                for ref, share in evaluation.per_class.items()
            ]
        }


def _thumbnail(photo: "Photo | None") -> bytes:
    """A grey square stands in for a photo of which only the features were given."""
    from PIL import Image

    from kgzsl.encoders.photos import open_photo

    picture = open_photo(photo, _THUMBNAIL) if photo else Image.new("L", (8, 8), "grey")
    picture.thumbnail((_THUMBNAIL, _THUMBNAIL))
    picture.save(jpeg := BytesIO(), "JPEG")
    return jpeg.getvalue()
