"""Choose the most specific traits that an unseen class shares with its seen classes."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from kgzsl.explain.explanation import Finding, cite
from kgzsl.explain.roles import is_in, singular, stems
from kgzsl.explain.traits import Holding, Trait, Traits
from kgzsl.store import ClassRef
from kgzsl.store.names import name_key

DISTINCTIVE_SHARE = 0.25  # a trait sets classes apart when fewer than this share have it

# A photo shows parts and patterns, and seldom range or temper.
_VISIBILITY = {"body part": 1.0, "coat": 1.0, "colour": 0.8, "shape": 0.65, "size": 0.65}
_OTHER_VISIBILITY = 0.55
_NEXT_SEEN = 0.25  # how much a seen class counts, beside the one before it
_INDIRECT = 0.7  # and a trait, for each step of implication or inheritance
_MOST_OF_A_KIND = {"body part": 4, "colour": 3, "keyword": 3, "size": 1}
_MOST_OF_OTHER_KINDS = 2
_ENOUGH = 5  # with this many attributes stated, inherited ones and keywords would only add length


@dataclass(frozen=True)
class Shared:
    """A trait, the seen classes that share it, and why each class has it."""

    trait: Trait
    seen: tuple[ClassRef, ...]
    holdings: tuple[Holding, ...]  # the unseen class's, then those of `seen`
    ancestor: ClassRef | None  # the class whose trait it is, where some only inherit it
    score: float

    def overlaps(self, other: "Shared") -> bool:
        return not set(self.seen).isdisjoint(other.seen)


def trait_findings(
    traits: Traits, unseen: ClassRef, seen: Sequence[ClassRef], said: Callable[[], str], named: str
) -> list[Finding]:
    """Two sentences of attributes at most and, where those say little, two more.

    One is of inherited attributes that were not `named` as its looks, and one of keywords that
    add to what is `said`.
    """
    if not (shared := _without_redundant(list(shared_traits(traits, unseen, seen)))):
        return []
    attributes = [each for each in shared if each.trait.verb]
    sentences = _sentences([each for each in attributes if not each.ancestor], sizes=(6, 3))
    if sum(map(len, sentences)) < _ENOUGH:
        inherited = [each for each in attributes if each.ancestor]
        news = [each for each in inherited if not stems(each.trait.label) <= stems(named)]
        sentences += _sentences(news, sizes=(4,))
    keywords = [each for each in shared if each.trait.kind == "keyword"]
    if keywords and sum(map(len, sentences)) < _ENOUGH:
        stated = (each.trait.label for group in sentences for each in group)
        known = name_key(" ".join([said(), *stated]))
        sentences += _sentences([k for k in keywords if _stem(k.trait.label) not in known], (3,))
    return [
        _finding(traits, sentence)
        for sentence in sentences
        if not all(_tells_little(traits, each) for each in sentence)
    ]


def shared_traits(traits: Traits, unseen: ClassRef, seen: Sequence[ClassRef]) -> Iterator[Shared]:
    """What classes each have themselves, or else have from one and the same near ancestor."""
    held = [(ref, traits.held(ref.node)) for ref in seen]
    for trait, ours in traits.held(unseen.node).items():
        if not (theirs := {ref: own[trait] for ref, own in held if trait in own}):
            continue
        stated = {ref: how for ref, how in theirs.items() if how.owner == ref}
        is_stated = ours.owner == unseen and bool(stated)
        holders = (
            stated if is_stated else {r: h for r, h in theirs.items() if h.owner == ours.owner}
        )
        holdings = (ours, *holders.values())
        if holders and not _is_trivial(trait, holdings):
            score = _specificity(traits, trait)
            score *= math.sqrt(sum(_NEXT_SEEN ** seen.index(ref) for ref in holders))
            score *= _INDIRECT ** (
                all(h.implied for h in holdings) + min(h.steps for h in holdings)
            )
            yield Shared(trait, tuple(holders), holdings, None if is_stated else ours.owner, score)


def _specificity(traits: Traits, trait: Trait) -> float:
    return math.log(2 / traits.share(trait)) * _VISIBILITY.get(trait.kind, _OTHER_VISIBILITY)


def _is_trivial(trait: Trait, holdings: Sequence[Holding]) -> bool:
    """Whether it is the "legs" of long and short legs, or calls carnivores "carnivorous"."""
    adjective = trait.complement.removesuffix("ous")
    if adjective != trait.complement and adjective in holdings[0].owner.label:
        return True
    is_bare = trait.verb == "have" and not trait.implies and any(h.implied for h in holdings)
    return is_bare and not (trait.kind == "coat" and trait.complement.endswith("s"))  # as "spots"


def _tells_little(traits: Traits, shared: Shared) -> bool:
    """Whether it is true of a great many, as "are small" and "have teeth" are."""
    trait = shared.trait
    is_ordinary = trait.verb == "have" and is_in("part", singular(trait.label.lower()) or "")
    return is_ordinary or trait.kind == "size" or traits.is_common(trait)


def _stem(keyword: str) -> str:
    return (
        name_key(keyword.removeprefix("the "))
        .removesuffix("ies")
        .removesuffix("es")
        .removesuffix("s")
    )


def _without_redundant(shared: list[Shared]) -> list[Shared]:
    """The best first, without a trait that a stronger one implies or that repeats a better one."""
    kept: list[Shared] = []
    for each in sorted(shared, key=lambda each: (-each.score, each.trait.meaning.value)):
        is_implied = any(
            each.trait.meaning in other.trait.implies
            and (each.ancestor or not other.ancestor)
            and each.overlaps(other)
            for other in shared
        )
        is_repeat = any(
            _are_alike(other.trait, each.trait) and each.overlaps(other) for other in kept
        )
        if not (is_implied or is_repeat):
            kept.append(each)
    return kept


def _are_alike(one: Trait, other: Trait) -> bool:
    """As "have a large body" and "are large" are, or "ridged curved horns" and "curved horns"."""
    if one.entails & other.entails:
        return True
    ours, theirs = sorted((stems(one.complement), stems(other.complement)), key=len)
    is_of_looks = {one.verb, other.verb} <= {"are", "have"}
    has_same_parts = ours == theirs or any(map(singular, ours))  # "black" is not "black legs"
    return is_of_looks and bool(ours) and ours <= theirs and has_same_parts


def _sentences(shared: list[Shared], sizes: Sequence[int]) -> list[list[Shared]]:
    """Group the traits by who shares them, and keep the strongest of the strongest groups."""
    groups: dict[object, list[Shared]] = defaultdict(list)
    kinds: Counter[object] = Counter()
    for each in shared:
        group, kind = (each.seen, each.ancestor), each.trait.kind
        kinds[group, kind] += 1
        if kinds[group, kind] <= _MOST_OF_A_KIND.get(kind, _MOST_OF_OTHER_KINDS):
            groups[group].append(each)
    ranked = sorted(groups.values(), key=lambda group: -sum(each.score for each in group[:3]))
    return [group[:size] for group, size in zip(ranked, sizes, strict=False)]


def _finding(traits: Traits, sentence: list[Shared]) -> Finding:
    first = sentence[0]
    return Finding(
        kind="keyword" if first.trait.kind == "keyword" else "attribute",
        form="inherited" if first.ancestor else "stated",
        seen=first.seen,
        slots={"traits": [each.trait for each in sentence]},
        triples=cite(*(holding.triples for each in sentence for holding in each.holdings)),
        distinctive=any(traits.share(each.trait) < DISTINCTIVE_SHARE for each in sentence),
        ancestor=first.ancestor,
    )
