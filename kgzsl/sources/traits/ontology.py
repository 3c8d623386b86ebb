"""Read the kinds of attribute and the word lists, which decide the wording."""

import tomllib

import pyoxigraph as ox

from kgzsl._util.paths import ONTOLOGIES
from kgzsl.store.vocab import KG, PREFIXES

_QUADS = list(ox.parse(path=ONTOLOGIES / "traits.ttl"))
_WORDS = tomllib.loads((ONTOLOGIES / "trait-words.toml").read_text(encoding="utf-8"))
_BENCHMARKS = tomllib.loads((ONTOLOGIES / "benchmarks.toml").read_text(encoding="utf-8"))


def _stated(predicate: ox.NamedNode) -> list[tuple[str, str]]:
    """Pairs of a kind's name and its value for `predicate`."""
    return [
        (kind.value.removeprefix(PREFIXES["kg"]), value.value)
        for kind, stated, value, _ in _QUADS
        if stated == predicate
    ]


DEFAULT_VERBS = dict(_stated(KG.defaultVerb))
CUES = {cue: kind for kind, cue in _stated(KG.cue)}
ANCHORS = {
    kind: {synset for other, synset in _stated(KG.anchor) if other == kind}
    for kind in DEFAULT_VERBS
}

LISTS = {name: frozenset(words.split()) for name, words in _WORDS["lists"].items()}
ADJECTIVES = {word: kind for kind, words in _WORDS["adjectives"].items() for word in words.split()}
IDIOMS = {
    key: (kind, *map(str.strip, wording.split("|")))
    for kind, idioms in _BENCHMARKS["idioms"].items()
    for key, wording in idioms.items()
}
SPELLINGS: dict[str, str] = _BENCHMARKS["spellings"]
SYNONYMS: dict[str, str] = _WORDS["synonyms"]
PLURALS: dict[str, str] = _WORDS["plurals"]
BEARING: dict[str, str] = _WORDS["bearing"]
MODIFIERS: dict[str, str] = _WORDS["modifiers"]
HABITATS: dict[str, str] = _WORDS["habitats"]
PLACES: dict[str, list[str]] = _WORDS["places"]
PLACE_NAMES: dict[str, str] = _WORDS["place-names"]
