"""The data that the page's script draws from.

classes         Elsewhere a class is its position here.
explanations    `imscs` are [class, weight], and `tree` is [class, depth, classes skipped].
photos          Each with its picture, answer, tree of `probabilities`, guesses and reasons.
evaluation      As `evaluate --format json`, with `per_class` as a list.
triples         Three positions in `terms`, then positions in `sources`. Sentences refer to these.
terms, sources  [label, N-Triples form]
"""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from pyoxigraph import NamedNode

from kgzsl._util.traversal import grouped
from kgzsl.classify.metrics import Evaluation
from kgzsl.classify.results import Contribution, Guess, Observation, Prediction, Reasons
from kgzsl.explain.explanation import Explanation
from kgzsl.store import ClassRef, Imsc, KnowledgeStore, Run
from kgzsl.store.catalogue import Json, qualifier
from kgzsl.store.vocab import class_id
from kgzsl.web.citations import Citations, Numbering
from kgzsl.web.tree import Branch, Trees

if TYPE_CHECKING:
    from kgzsl.encoders.photos import Photo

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
        classes: Iterable[NamedNode] = (),
    ) -> Json:
        """`classes` are listed even if no result mentions them."""
        results = {
            "explanations": [self._explanation(each) for each in explanations],
            "photos": [self._photo(each) for each in predictions],
            "evaluation": evaluation and self._evaluation(evaluation),
        }
        nodes = list(dict.fromkeys([*self._numbers, *classes]))
        self._store.classes.lookups.expect(nodes)
        names = {node: self._store.classes.label(node).casefold() for node in nodes}
        bearers = grouped((name, node) for node, name in names.items())
        listed = [self._class(node, bearers[name]) for node, name in names.items()]
        return {**results, "classes": listed, **self._citations.tables()}

    def _number(self, ref: ClassRef) -> int:
        return self._numbers[ref.node]

    def _class(self, node: NamedNode, namesakes: list[NamedNode]) -> Json:
        classes = self._store.classes
        label, *synonyms = classes.names(node)
        return {
            "id": class_id(node),
            "label": label,
            "qualifier": qualifier(classes, node, namesakes),
            "synonyms": synonyms,
            "gloss": classes.gloss(node),
            "seen": bool(self._run and self._run.is_seen(node)),
            "unseen": bool(self._run and node in self._run.classes and not self._run.is_seen(node)),
        }

    def _explanation(self, explanation: Explanation) -> Json:
        return {
            **self._family(explanation.ref, explanation.imscs),
            "lookAlikes": [
                {"class": self._number(each.ref), "similarity": each.similarity}
                for each in explanation.look_alikes
            ],
            "sentences": [self._citations.sentence(each) for each in explanation.sentences],
        }

    def _family(self, ref: ClassRef, imscs: Sequence[Imsc]) -> Json:
        tree = self._trees.around(ref.node, [imsc.ref.node for imsc in imscs])
        return {
            "class": self._number(ref),
            "imscs": [[self._number(imsc.ref), imsc.weight] for imsc in imscs],
            "tree": [self._branch(each) for each in tree],
        }

    def _branch(self, branch: Branch) -> list[int]:
        return [self._numbers[branch.node], branch.depth, branch.skipped]

    def _photo(self, prediction: Prediction) -> Json:
        reasons, best = prediction.reasons, prediction.guesses[0].member
        imscs = self._run.imscs(best.node) if self._run else []
        answer, probabilities = prediction.answer, prediction.probabilities
        members = [each.ref.node for each in [*prediction.guesses, answer] if each]
        tree = self._trees.above(members, probabilities) if answer else []
        jpeg = (reasons and reasons.picture) or _thumbnail(prediction.photo)
        return {
            "name": "/".join(prediction.image.parts[-2:]),  # the page is for passing on
            "picture": f"data:image/jpeg;base64,{b64encode(jpeg).decode()}",
            "guesses": [self._guess(guess) for guess in prediction.guesses],
            "runnerUp": prediction.runner_up and self._guess(prediction.runner_up),
            "probabilities": [[*self._branch(each), probabilities[each.node]] for each in tree],
            "answer": prediction.verdict,
            "answered": self._numbers.get(answer.ref.node) if answer else None,
            "status": prediction.status,
            "among": prediction.among,
            "family": self._family(best, imscs) if imscs else None,
            "reasons": reasons and self._reasons(prediction, reasons),
        }

    def _guess(self, guess: Guess) -> Json:
        return {
            "class": self._number(guess.ref),
            "member": self._number(guess.member),
            "score": guess.score,
        }

    def _reasons(self, prediction: Prediction, reasons: Reasons) -> Json:
        score, runner_up = round(prediction.guesses[0].score, 2), prediction.runner_up
        lead = score - round(runner_up.score, 2) if runner_up else 0
        contributions, remainder = self._parts(reasons.contributions, reasons.remainder, score)
        differences, others = self._parts(reasons.differences, reasons.other_differences, lead)
        return {
            "summary": [sentence.text for sentence in reasons.summary],
            "traits": [self._trait(each) for each in reasons.observations],
            "checked": [self._citations.sentence(sentence) for sentence in reasons.checked],
            "contributions": contributions,
            "remainder": remainder,
            "differences": differences,
            "otherDifferences": others,
            "measured": [sentence.text for sentence in reasons.measured],
            "known": [self._citations.sentence(sentence) for sentence in reasons.known],
        }

    def _trait(self, observation: Observation) -> Json:
        return {
            "trait": observation.trait,
            "class": self._number(observation.ref),
            "verdict": observation.verdict,
            "triples": self._citations.numbers(observation.triples),
            "heat": observation.heat,
        }

    def _parts(
        self, parts: list[Contribution], rest: float, total: float
    ) -> tuple[list[Json], float]:
        """Rounded as in the sentences, so that they add up to the `total`."""
        from kgzsl.classify.score_parts import apportioned  # which imports torch

        *amounts, rest = apportioned([*(part.amount for part in parts), rest], total)
        listed = [
            {"kind": p.kind, "class": self._number(p.ref), "amount": amount, "heat": p.heat}
            for p, amount in zip(parts, amounts, strict=True)
        ]
        return listed, rest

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

    from kgzsl.encoders.photos import HeldPhoto, small_jpeg

    return small_jpeg(photo or HeldPhoto("", Image.new("L", (8, 8), "grey")), _THUMBNAIL)
