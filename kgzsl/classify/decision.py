"""From a photo's scores to its answer. `predict` and `evaluate` both decide here."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from pyoxigraph import NamedNode
from torch import Tensor
from torch.nn.functional import embedding_bag, normalize

from kgzsl.classify.candidates import Candidates
from kgzsl.classify.hierarchy import Hierarchy
from kgzsl.classify.scorer import Scorer
from kgzsl.model.calibration import unit_of
from kgzsl.model.stored import load_model
from kgzsl.store import Run
from kgzsl.store.vocab import OWL, is_synset

Probabilities = NDArray[np.float64]

ANYTHING = OWL.Thing  # stands above the candidates where the store has no class that does
_TOGETHER = 64  # photos, whose scores among all of WordNet's nouns take 40 MB for each step

# Among few classes, a score is a logit. Among thousands with no photos, many score high by chance:
# so the softmax gets sharper, and a class's parent and grandparent get a say in its logit. Each
# pair is for few classes and for many. They were chosen on training photos; see docs/accuracy.md.
_CROWD = (25, 4000)
_SHARPNESS = (1.0, 4.5)
_PARENT_SAY = (0.0, 0.18)
_GRANDPARENT_SAY = (0.0, 0.13)
_DOUBT = 0.1  # the share that the unsharpened softmax keeps, so that a narrow lead is never sure
_COMPARED = (1.0, 3.0)  # how many of the best candidates are set against the best general nouns
_NOUN_LEAD = (3.5, 0.0)  # by how much those must lead, in hundredths of a cosine
_CATEGORY_HANDICAP = (2.0, 0.0)  # what a bare category's fit loses in that, in the same unit
_RIVAL_LEAD = 2.0  # by how much another class of the run must beat every candidate, as a logit


@dataclass(frozen=True)
class Decisions:
    """For each of some photos."""

    scores: Tensor  # of the outcomes
    shares: Tensor  # their own probabilities, without their descendants'
    probabilities: Probabilities  # of `Decider.classes`, given that the photo is of a candidate
    is_none: Tensor


class Decider:
    def __init__(self, run: Run, hierarchy: Hierarchy, candidates: Candidates) -> None:
        model, outcomes = load_model(run), candidates.outcomes
        self.scorer = Scorer(run, outcomes, model)
        is_whole = len(outcomes) == len(run.classes)
        self.whole = self.scorer if is_whole else Scorer(run, list(run.classes), model)
        is_same = len(candidates.members) == len(outcomes)
        self._covered = self.scorer if is_same else Scorer(run, candidates.members, model)
        self._run = run
        self._own = torch.tensor([run.classes[node] for node in outcomes])
        self._rivals = torch.tensor([run.classes[n] for n in candidates.rivals], dtype=torch.long)
        self._parents = _parent_groups(run, hierarchy)
        self._unseen = sum(not run.is_seen(node) for node in outcomes)

        answerable = hierarchy.above(candidates.choices)
        above = {node: hierarchy.lineage(node) for node in hierarchy.above(outcomes)}
        lineages = [{ANYTHING, *above[node] & answerable} for node in outcomes]
        place = self.scorer.columns
        categories = [
            [place[other] for other in above[node] if other in place and node not in above[other]]
            for node in outcomes
        ]
        self._categories = _Groups.joined_by(categories, len(outcomes))
        sizes = Counter(node for lineage in lineages for node in lineage)
        depths = {node: len(lineage) for node, lineage in above.items()} | {ANYTHING: 0}
        # The most specific first. Of equivalents, the user's own class comes before the synset.
        self.classes = sorted(sizes, key=lambda n: (sizes[n], -depths[n], is_synset(n), n.value))
        self.columns = {node: column for column, node in enumerate(self.classes)}
        members = [[self.columns[node] for node in lineage] for lineage in lineages]
        self._members = _Groups.joined_by(members, len(self.classes))
        self._hierarchy = hierarchy
        self._choices = [min(lineage, key=self.columns.__getitem__) for lineage in lineages]
        self._broad = {
            node
            for lineage, choice in zip(lineages, self._choices, strict=True)
            for node in lineage
            if depths[node] < depths[choice] and not run.is_seen(node)
        }

    def __call__(self, features: Tensor) -> Decisions:
        scores = self.scorer(features)
        everything = scores if self.whole is self.scorer else self.whole(features)
        unit = unit_of(self._run, self.scorer.model, everything)
        own, parents = everything[:, self._own], self._parents.means(everything)
        logits = scores + self._crowded(_PARENT_SAY) * (parents[:, self._own] - own)
        grandparents = self._parents.means(parents)
        logits += self._crowded(_GRANDPARENT_SAY) * (grandparents[:, self._own] - own)
        sharp = self._shares(self._crowded(_SHARPNESS) * logits / unit)
        shares = sharp.lerp(self._shares(logits / unit), _DOUBT)
        is_none = self._noun_leads(features) > self._crowded(_NOUN_LEAD)
        if len(self._rivals):
            lead = everything[:, self._rivals].amax(dim=1) - own.amax(dim=1)
            is_none |= lead / unit[:, 0] > _RIVAL_LEAD
        probabilities = self._members.sums(shares).clamp(max=1).numpy()
        return Decisions(scores, shares, probabilities, is_none)

    def each(self, features: Tensor) -> Iterator[tuple[Decisions, int]]:
        """For each photo: some decisions, and its row in them. Memory stays level."""
        for first in range(0, len(features), _TOGETHER):
            decided = self(features[first : first + _TOGETHER])
            yield from ((decided, row) for row in range(len(decided.scores)))

    def answer(self, probabilities: Probabilities, confidence: float) -> NamedNode:
        """The most specific class that reaches the confidence, or the likeliest of several."""
        columns = np.flatnonzero(probabilities >= confidence - 1e-9).tolist()
        narrowest: list[int] = []
        broader: set[NamedNode] = set()
        for column in columns:
            if (node := self.classes[column]) not in broader:
                narrowest.append(column)
                broader |= {ANYTHING, *self._hierarchy.lineage(node)}
        return self.classes[max(narrowest, key=probabilities.item)]

    def winning_rival(self, features: Tensor) -> NamedNode | None:
        """The run's best other class for one photo, if that beats every candidate."""
        columns = torch.cat([self._own, self._rivals])
        best = int(self.whole(features[None])[0, columns].argmax())
        return self.whole.candidates[columns[best]] if best >= len(self._own) else None

    def choice_for(self, outcome: int) -> NamedNode:
        """The most specific candidate that an outcome is, or lies under."""
        return self._choices[outcome]

    def is_broad(self, node: NamedNode) -> bool:
        """Whether an answer stops at a category. A class with photos of its own is none."""
        return node in self._broad

    def _noun_leads(self, features: Tensor) -> Tensor:
        """A category vouches for members such as "SKU 17", but not fully: a cow is a mammal too."""
        classes = round(self._crowded(_COMPARED))
        nouns = max(classes, 2)  # one alone may name something else in the photo: a cup's coffee
        leads = self.scorer.model.noun_leads(features, nouns, classes)
        if self._covered is self.scorer:
            return leads
        over_all = self._covered.model.noun_leads(features, nouns, classes)
        return leads.minimum(over_all + self._crowded(_CATEGORY_HANDICAP))

    def _shares(self, logits: Tensor) -> Tensor:
        """A softmax in which a category keeps only what it has beyond its members together."""
        shares = logits.double().softmax(dim=1)
        return normalize((shares - self._categories.sums(shares)).clamp(min=0), p=1)

    def _crowded(self, ends: tuple[float, float]) -> float:
        """A constant's value for this many classes with no photos, by their logarithm."""
        return float(np.interp(math.log(self._unseen or 1), np.log(_CROWD), ends))


class _Groups:
    """Groups of columns. From a row of values, each group gets one."""

    def __init__(self, groups: Sequence[Sequence[int]]) -> None:
        self._columns = torch.tensor([*chain.from_iterable(groups)], dtype=torch.long)
        self._starts = torch.tensor([0, *map(len, groups)]).cumsum(dim=0)[:-1]

    @classmethod
    def joined_by(cls, memberships: Sequence[Sequence[int]], count: int) -> Self:
        """From the groups that each column is in."""
        groups: list[list[int]] = [[] for _ in range(count)]
        for column, own in enumerate(memberships):
            for group in own:
                groups[group].append(column)
        return cls(groups)

    def sums(self, rows: Tensor) -> Tensor:
        return self._reduced(rows, "sum")

    def means(self, rows: Tensor) -> Tensor:
        return self._reduced(rows, "mean")

    def _reduced(self, rows: Tensor, mode: str) -> Tensor:
        return embedding_bag(self._columns, rows.T.contiguous(), self._starts, mode=mode).T


def _parent_groups(run: Run, hierarchy: Hierarchy) -> _Groups:
    """For each class of the run: its parents, or itself where it has none."""
    parents = (
        [run.classes[p] for p in hierarchy.parents.get(node, ()) if p in run.classes] or [column]
        for node, column in run.classes.items()
    )
    return _Groups(list(parents))
