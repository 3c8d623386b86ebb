"""Turn what a user types into one class."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field

from pyoxigraph import NamedNode

from kgzsl._util.errors import KgzslError
from kgzsl._util.progress import log
from kgzsl.store.keys import identity_key, may_mean, name_key, without_accents
from kgzsl.store.vocab import class_id, is_synset

# A sense wins by use when WordNet's tagged corpus has it this often, and this many times as
# often as any other.
_MIN_USES = 5
_LEAD = 4
_NUMBERING = re.compile(r"^\s*\d+[.\s_-]+(?!\d)")
_PLURAL_ENDINGS = [  # templates/components/search.js has them too, for pages with no server
    ("s", ""),
    ("es", ""),
    ("ies", "y"),
    ("ves", "f"),
    ("ves", "fe"),
    ("ice", "ouse"),
    ("eese", "oose"),
]


@dataclass(frozen=True)
class ClassRef:
    """A class in the store."""

    node: NamedNode = field(repr=False)
    label: str = field(compare=False)

    @property
    def iri(self) -> str:
        return self.node.value

    @property
    def id(self) -> str:
        """The WordNet id, or else the IRI."""
        return class_id(self.node)

    def __str__(self) -> str:
        return f"{self.label} ({self.id})"

    def to_dict(self) -> dict[str, str]:
        return {"class": self.id, "label": self.label}


@dataclass(frozen=True)
class Sense:
    """One class that a name can mean."""

    ref: ClassRef
    gloss: str
    uses: int  # how often the name had this sense in WordNet's tagged corpus
    parents: Set[NamedNode] = frozenset()
    names: Set[str] = frozenset()  # those of its names that have the key that was looked up

    def __str__(self) -> str:
        return f"{self.ref}: {self.gloss}" if self.gloss else str(self.ref)


class UnknownClassError(KgzslError):
    """No class has the name."""


class AmbiguousClassError(KgzslError):
    """Several classes have the name, and none clearly wins."""


def forms(name: str) -> Iterator[str]:
    """What to try for a name: as typed, without a data set's numbering, then as a singular."""
    yield name
    yield (bare := _NUMBERING.sub("", name))
    yield from singulars(bare)


def singulars(name: str) -> Iterator[str]:
    """What a name may be the plural of."""
    bare = name.casefold().rstrip(" _.,;:\"')")
    for plural, singular in _PLURAL_ENDINGS:
        stem = bare.removesuffix(plural)
        if stem != bare and not stem[-1:].isdigit():  # a 6s is not several 6
            yield stem + singular


def spellings(name: str) -> Iterator[str]:
    """The keys of the `forms` of a name."""
    return map(name_key, forms(name))


def called(name: str, senses: Sequence[Sense]) -> list[Sense]:
    """The senses that have exactly this name, or else those whose name it may mean."""
    key = identity_key(name)
    if exact := [sense for sense in senses if key in map(identity_key, sense.names)]:
        return exact
    return [
        sense
        for sense in senses
        for typed in [without_accents(name) if is_synset(sense.ref.node) else name]  # it has none
        if any(may_mean(typed, own) for own in sense.names)
    ]


def unqualified(name: str) -> str:
    """A name without the bracket that sets it apart from a namesake.

    >>> unqualified("mouse (rodent)")
    'mouse'
    """
    return re.sub(r"\s*\([^()]*\)$", "", name)


def closest(word: str, known: Iterable[str]) -> list[str]:
    """The known words that `word` may be a misspelling of, likeliest first."""
    from rapidfuzz import process
    from rapidfuzz.distance import DamerauLevenshtein

    similarity = DamerauLevenshtein.normalized_similarity
    matches = process.extract(word, sorted(known), scorer=similarity, limit=4, score_cutoff=0.66)
    return [match for match, *_ in matches]


def unknown_class(name: str, suggestions: Sequence[str], advice: str) -> UnknownClassError:
    """The error for a name that matches nothing. `advice` stands in for missing suggestions."""
    fix = f"Did you mean {', '.join(suggestions[:5])}?" if suggestions else advice
    return UnknownClassError(f"No class is called {name!r}. {fix}")


def choose(
    name: str,
    key: str,
    senses: Sequence[Sense],
    prefer: Container[NamedNode] = (),
    quiet: bool = False,
) -> ClassRef:
    """The sense that clearly wins. Senses in `prefer` rule out the others."""
    rivals = [sense for sense in senses if sense.ref.node in prefer] or list(senses)
    rivals.sort(key=lambda sense: (-sense.uses, sense.ref.iri))
    winner = _clear_winner(key, rivals)
    if winner is None:
        listed = "".join(f"\n  {sense}" for sense in rivals)
        raise AmbiguousClassError(f"{name!r} is ambiguous. Give one of these ids instead:{listed}")
    if len(senses) > 1 and not quiet:
        log.warning("Taking %r as %s", name, winner)
    return winner.ref


def _clear_winner(key: str, senses: Sequence[Sense]) -> Sense | None:
    commonest, *others = senses
    if not others or commonest.uses >= max(_MIN_USES, _LEAD * others[0].uses):
        return commonest
    # "Dolphin" is the main name of the mammal, and only a second name of the dolphinfish.
    namesakes = [sense for sense in senses if name_key(sense.ref.label) == key]
    if len(namesakes) != 1 or commonest.uses > namesakes[0].uses + 1:  # one use is noise
        return None
    # Two siblings, such as the elks of Europe and of America, have an equal claim to a name.
    rivals = (sense for sense in senses if sense != namesakes[0])
    return None if any(rival.parents & namesakes[0].parents for rival in rivals) else namesakes[0]
