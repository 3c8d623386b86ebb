"""The attributes and keywords of classes: their own, their equivalents', and those they inherit."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from pyoxigraph import NamedNode, Triple

from kgzsl.store import ClassRef, KnowledgeStore
from kgzsl.store.classes import Chain
from kgzsl.store.vocab import KG, local_name

_INHERITED_STEPS = 2
# A trait tells little if more than this number of classes have it, and more than this share.
_FEW_HOLDERS, _COMMON_SHARE = 4, 0.3


@dataclass(frozen=True, eq=False)
class Trait:
    """An attribute, or a keyword if `kind` says so. "Both", `verb` and `complement` state it.

    Traits with one `meaning` are equal. `node` and `label` are those of the source that gave it.
    """

    node: NamedNode
    meaning: NamedNode
    label: str
    kind: str
    verb: str | None
    complement: str
    implies: frozenset[NamedNode]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Trait) and self.meaning == other.meaning

    def __hash__(self) -> int:
        return hash(self.meaning)

    @cached_property
    def entails(self) -> frozenset[NamedNode]:
        """The meanings that hold of whoever has this trait."""
        return self.implies | {self.meaning}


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
        self.stated = cache(self._statements)
        self.denials = cache(self._denials)
        self.denied = cache(self._denied)
        self.own = cache(self._own)
        self.usable = cache(self._without_vague)
        self.asserted = cache(self._asserted)
        self._heritable = cache(self._passed_on)
        self.held = cache(self._held)
        self.share = cache(self._share)

    def _trait(self, node: NamedNode) -> Trait:
        rows = self._lookups("explain/trait", node)
        wordings = ((row["kind"], row["verb"], row["complement"]) for row in rows if row["kind"])
        kind, verb, complement = next(wordings, (None, None, None))
        return Trait(
            node,
            meaning=next((row["meaning"] for row in rows if row["meaning"]), node),
            label=self._store.classes.label(node),
            kind=local_name(kind).lower() if kind else "keyword",
            verb=verb.value if verb else None,
            complement=complement.value if complement else "",
            implies=frozenset(row["implied"] for row in rows if row["implied"]),
        )

    def _statements(self, node: NamedNode) -> list[tuple[Triple, Chain]]:
        """What is said of a class or its equivalents, each with the links that lead there."""
        stated = [
            (Triple(equivalent, row["link"], row["trait"]), path)
            for equivalent, path in self._store.classes.identities(node).items()
            for row in self._lookups("explain/traits", equivalent)
        ]
        return sorted(
            stated,
            key=lambda fact: (fact[0].predicate != KG.hasAttribute, len(fact[1]), str(fact[0])),
        )

    def _denials(self, node: NamedNode) -> dict[Trait, Chain]:
        """What a class itself is said to lack."""
        return {
            self.trait(fact.object): (*path, fact)
            for fact, path in self.stated(node)
            if fact.predicate == KG.lacksAttribute
        }

    def _denied(self, node: NamedNode) -> set[NamedNode]:
        return {trait.meaning for trait in self.denials(node)}

    def _own(self, node: NamedNode) -> dict[Trait, Holding]:
        """What the store says of a class and does not deny, and what that implies."""
        owner, denied = self._store.classes.ref(node), self.denied(node)
        found: dict[Trait, Holding] = {}
        for triple, path in self.stated(node):
            trait = self.trait(triple.object)
            if denied.isdisjoint(trait.entails):
                holding = Holding(owner, (*path, triple), triple.predicate == KG.hasAttribute)
                found.setdefault(trait, holding)
        for trait, holding in list(found.items()):
            for weaker in trait.implies:
                step = Triple(trait.node, KG.implies, weaker)
                implied = holding._replace(triples=(*holding.triples, step), implied=True)
                found.setdefault(self.trait(weaker), implied)
        return found

    def _asserted(self, node: NamedNode) -> set[str]:
        """The labels of the attributes that a source gives a class."""
        own = self.own(node).items()
        return {trait.label for trait, how in own if how.asserted and not how.implied}

    def _without_vague(self, node: NamedNode) -> dict[Trait, Holding]:
        """A user's own attribute is never vague, since its node is not its meaning."""
        own = self.own(node).items()
        return {trait: how for trait, how in own if (node, trait.meaning) not in self._vague}

    def _held(self, node: NamedNode) -> dict[Trait, Holding]:
        """A class's own traits, and near ancestors' that nothing as near overrules or denies."""
        found = dict(self.usable(node))
        ancestors = self._store.classes.ancestors(node)
        near = {one: path for one, path in ancestors.items() if len(path) <= _INHERITED_STEPS}
        for ancestor, path in near.items():
            if not path or not (heritable := self._heritable(ancestor)):
                continue
            nearer = {trait.meaning for trait in found}.union(
                *(self.denied(other) for other, way in near.items() if len(way) <= len(path))
            )
            for trait, holding in heritable.items():
                # Its own "short tail" keeps a class from inheriting "long tail": both imply "tail".
                if nearer.isdisjoint(trait.entails):
                    found[trait] = holding._replace(
                        triples=(*path, *holding.triples), steps=len(path)
                    )
        return found

    def _passed_on(self, node: NamedNode) -> dict[Trait, Holding]:
        return {trait: how for trait, how in self.usable(node).items() if _is_heritable(trait, how)}

    def _share(self, trait: Trait) -> float:
        """About what share of all classes is said to have a trait."""
        (holders,) = self._lookups("explain/trait-holders", trait.meaning)
        return min(int(holders["count"].value) / self._class_count, 1)

    def is_common(self, trait: Trait) -> bool:
        return self.share(trait) > max(_COMMON_SHARE, _FEW_HOLDERS / self._class_count)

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
