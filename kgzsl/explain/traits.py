"""The attributes and keywords of classes: their own, their equivalents', and those they inherit."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from pyoxigraph import NamedNode, Triple

from kgzsl.store import ClassRef, KnowledgeStore
from kgzsl.store.classes import Chain
from kgzsl.store.vocab import KG, local_name

_INHERITED_STEPS = 2


@dataclass(frozen=True, eq=False)  # `Traits` makes one for each node
class Trait:
    """An attribute, or a keyword if `kind` says so. "Both", `verb` and `complement` state it."""

    node: NamedNode
    label: str
    kind: str
    verb: str | None
    complement: str
    implies: frozenset[NamedNode]


class Holding(NamedTuple):
    """Why a class has a trait."""

    owner: ClassRef  # the class itself, or the ancestor that it inherits from
    triples: Chain
    asserted: bool  # by an attribute source, and not mined from text
    implied: bool = False
    steps: int = 0  # up to the owner


class Traits:
    def __init__(self, store: KnowledgeStore) -> None:
        self._store = store
        self._lookups = store.classes.lookups
        self.trait = cache(self._trait)
        self.own = cache(self._own)
        self._usable = cache(self._without_vague)
        self.held = cache(self._held)
        self.share = cache(self._share)

    def _trait(self, node: NamedNode) -> Trait:
        rows = self._lookups("explain/trait", node)
        wordings = ((row["kind"], row["verb"], row["complement"]) for row in rows if row["kind"])
        kind, verb, complement = next(wordings, (None, None, None))
        return Trait(
            node,
            label=self._store.classes.label(node),
            kind=local_name(kind).lower() if kind else "keyword",
            verb=verb.value if verb else None,
            complement=complement.value if complement else "",
            implies=frozenset(row["implied"] for row in rows if row["implied"]),
        )

    def _own(self, node: NamedNode) -> dict[Trait, Holding]:
        """What the store says of a class or its equivalents, and what that implies."""
        stated = [
            (Triple(equivalent, row["link"], row["trait"]), path)
            for equivalent, path in self._store.classes.identities(node).items()
            for row in self._lookups("explain/traits", equivalent)
        ]
        stated.sort(
            key=lambda fact: (fact[0].predicate != KG.hasAttribute, len(fact[1]), str(fact[0]))
        )
        owner = self._store.classes.ref(node)
        found: dict[Trait, Holding] = {}
        for triple, path in stated:
            holding = Holding(owner, (*path, triple), triple.predicate == KG.hasAttribute)
            found.setdefault(self.trait(triple.object), holding)
        for trait, holding in list(found.items()):
            for weaker in trait.implies:
                step = Triple(trait.node, KG.implies, weaker)
                implied = holding._replace(triples=(*holding.triples, step), implied=True)
                found.setdefault(self.trait(weaker), implied)
        return found

    def _without_vague(self, node: NamedNode) -> dict[Trait, Holding]:
        own = self.own(node).items()
        return {trait: how for trait, how in own if (node, trait.node) not in self._vague}

    def _held(self, node: NamedNode) -> dict[Trait, Holding]:
        """A class's own traits, and those of near ancestors that nothing nearer overrules."""
        found = dict(self._usable(node))
        for ancestor, path in self._store.classes.ancestors(node).items():
            if not 0 < len(path) <= _INHERITED_STEPS:
                continue
            nearer = {trait.node for trait in found}
            for trait, holding in self._usable(ancestor).items():
                # Its own "short tail" keeps a class from inheriting "long tail": both imply "tail".
                if _is_heritable(trait, holding) and not nearer & {trait.node, *trait.implies}:
                    found[trait] = holding._replace(
                        triples=(*path, *holding.triples), steps=len(path)
                    )
        return found

    def _share(self, trait: Trait) -> float:
        """About what share of all classes is said to have a trait."""
        (holders,) = self._lookups("explain/trait-holders", trait.node)
        return min(int(holders["count"].value) / self._class_count, 1)

    @cached_property
    def _vague(self) -> set[tuple[NamedNode, NamedNode]]:
        return {(row["class"], row["trait"]) for row in self._store.select("explain/vague")}

    @cached_property
    def _class_count(self) -> int:
        return max(int(next(self._store.select("explain/class-count"))["count"].value), 1)


def _is_heritable(trait: Trait, holding: Holding) -> bool:
    """A kind of bird has a bird's beak, but need not share its colour, size or range.

    A coat is inherited where a definition gives it, and not where annotators saw it in photos.
    """
    return trait.kind in ("body part", "diet", "behaviour") or (
        trait.kind == "coat" and not holding.asserted
    )
