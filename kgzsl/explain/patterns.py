"""Evidence from any general graph, by the triple patterns of X-ZSL's Tables 2 and 3."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import combinations, product
from typing import Any

from pyoxigraph import Literal, NamedNode, Triple

from kgzsl.explain.explanation import Finding, cite
from kgzsl.store import ClassRef, KnowledgeStore
from kgzsl.store.names import name_key

# The triples that a solution of each query in `queries/explain/patterns/` stands for.
_PATTERNS = {
    "two-seen": ["seen r1 unseen", "other r2 unseen"],
    "seen-to-unseen": ["seen r1 unseen"],
    "unseen-to-seen": ["unseen r1 seen"],
    "shared-entity": ["seen r1 t", "unseen r2 t"],
    "shared-value": ["seen r1 t", "unseen r1 t"],
    "chain": ["seen r1 t", "t r2 unseen"],
}
_RANKS = [
    "genus",
    "tribe",
    "subfamily",
    "family",
    "superfamily",
    "infraorder",
    "suborder",
    "order",
    "superorder",
]
# A value is too broad when it has more holders than this number, and than this share of those
# with the relation.
_FEW_HOLDERS = 12
_BROAD_SHARE = 0.12
_LONGEST_VALUE = 60
_NUMBERED = re.compile(r"\w?\d+(-n)?")
# An address, an id with a prefix, or a date.
_REFERENCE = re.compile(r"[A-Za-z]\w+:\S+|[\w-]+(\.[a-z]{2,})+/?|\d{4}-\d\d-\d\d\S*")


@dataclass(frozen=True)
class Match:
    pattern: str
    seen: tuple[ClassRef, ...]
    relations: tuple[str, ...]
    value: str  # the label of the entity or value in the middle, if there is one
    share: float  # of the relation's holders, those that have this value
    triples: tuple[Triple, ...]


class Patterns:
    def __init__(self, store: KnowledgeStore) -> None:
        self._store = store
        self._lookups = store.classes.lookups
        self._is_ignored = cache(partial(self._lookups, "explain/ignored"))
        self._count = cache(self._count_holders)
        self._entities = cache(self._entities_of)

    def findings(
        self, unseen: ClassRef, seen: Sequence[ClassRef], said: Callable[[], str], most: int
    ) -> list[Finding]:
        """The most specific matches that add to what was `said`, merged into sentences."""
        if not self._entities(unseen.node):
            return []
        below = {ref for ref in seen if unseen.node in self._store.classes.ancestors(ref.node)}
        # That a class under the unseen one is in its genus or family is no news.
        news = (
            match
            for match in self.matches(unseen, seen)
            if match.value or match.relations[0] not in _RANKS or not below >= set(match.seen)
        )
        matches = sorted(news, key=lambda m: (m.share, m.value, m.relations))
        sharers = defaultdict(list)
        for match in _without_redundant(matches, said()):
            sharers[match.pattern, match.relations, match.value].append(match)
        sentences = defaultdict(list)
        for (pattern, relations, value), alike in sharers.items():
            refs = tuple(ref for ref in seen if any(ref in match.seen for match in alike))
            sentences[pattern, relations, refs].append((value, alike))
        return [
            Finding(
                kind="triple",
                form=pattern,
                seen=refs,
                slots={
                    "relations": relations,
                    "is_rank": relations[0] in _RANKS,
                    "values": [value for value, _ in values[:3]],
                },
                triples=cite(*(match.triples for _, alike in values[:3] for match in alike)),
            )
            for (pattern, relations, refs), values in list(sentences.items())[:most]
        ]

    def matches(self, unseen: ClassRef, seen: Sequence[ClassRef]) -> Iterator[Match]:
        """Every informative solution of every pattern, for the classes and their equivalents."""
        identities = self._store.classes.identities
        for pattern in _PATTERNS:
            for refs in combinations(seen, 2 if pattern == "two-seen" else 1):
                classes = [ref.node for ref in (unseen, *refs)]
                for entities in product(*map(self._entities, classes)):
                    links = cite(
                        *(identities(c)[e] for c, e in zip(classes, entities, strict=True))
                    )
                    bindings = dict(zip(["unseen", "seen", "other"], entities, strict=False))
                    for row in self._store.select(f"explain/patterns/{pattern}", **bindings):
                        if match := self._match(pattern, refs, row, links):
                            yield match

    def _entities_of(self, node: NamedNode) -> list[NamedNode]:
        """Those of a class and its equivalents that are in any triple that could be evidence."""
        return [
            equivalent
            for equivalent in self._store.classes.identities(node)
            if not all(
                self._is_ignored(row["relation"])
                for row in self._lookups("explain/relations", equivalent)
            )
        ]

    def _match(
        self, pattern: str, refs: tuple[ClassRef, ...], row: Any, links: tuple[Triple, ...]
    ) -> Match | None:
        triples = [Triple(*(row[name] for name in shape.split())) for shape in _PATTERNS[pattern]]
        middle = row["t"]
        if any(
            self._is_ignored(triple.predicate) or triple.subject == triple.object
            for triple in triples
        ):
            return None
        share = 0.0
        if middle is not None:
            holders, candidates = self._count(row["r1"], middle), self._count(row["r1"], None)
            share = holders / candidates
            if (holders > _FEW_HOLDERS and share > _BROAD_SHARE) or not self._is_wordable(row):
                return None
        relations = tuple(self._name(triple.predicate).lower() for triple in triples)
        return Match(pattern, refs, relations, self._name(middle), share, cite(links, triples))

    def _is_wordable(self, row: Any) -> bool:
        """Whether the middle of a match is a short text, or a third thing with a real name."""
        middle = row["t"]
        if isinstance(middle, Literal):
            english = (middle.language or "en").startswith("en")
            is_short = 0 < len(middle.value.strip()) <= _LONGEST_VALUE
            return english and is_short and not _REFERENCE.fullmatch(middle.value.strip())
        if self._is_ignored(middle) or middle in (row["seen"], row["unseen"]):
            return False
        return not any(form.fullmatch(self._name(middle)) for form in (_NUMBERED, _REFERENCE))

    def _count_holders(self, relation: NamedNode, value: NamedNode | Literal | None) -> int:
        if value is None:
            rows = self._store.select("explain/relation-holders", relation=relation)
        else:
            rows = self._store.select("explain/fact-holders", relation=relation, value=value)
        return int(next(rows)["count"].value)

    def _name(self, term: NamedNode | Literal | None) -> str:
        if isinstance(term, NamedNode):  # without Wikipedia's qualifier, as in "Sus (genus)"
            return re.sub(r" \(.*\)$", "", self._store.classes.label(term).replace("_", " "))
        return term.value.strip() if term else ""


def _without_redundant(matches: list[Match], said: str) -> Iterator[Match]:
    """Leave out values that were said, and all but the lowest rank that a pair shares."""
    in_pairs = {ref for match in matches if match.pattern == "two-seen" for ref in match.seen}
    ranks = defaultdict(list)
    for match in matches:
        if match.value and match.relations[0] in _RANKS:
            ranks[match.seen].append(_RANKS.index(match.relations[0]) + 1)
    said_ranks = [_RANKS.index(rank) for rank in set(said.split()).intersection(_RANKS)]
    for match in matches:
        is_higher_rank = (
            match.relations[0] in _RANKS[min([*ranks[match.seen], *said_ranks, len(_RANKS)]) :]
        )
        is_half_of_pair = match.pattern == "seen-to-unseen" and match.seen[0] in in_pairs
        is_said = match.value and name_key(match.value) in name_key(said)
        if not (is_said or is_half_of_pair or (match.value and is_higher_rank)):
            yield match
