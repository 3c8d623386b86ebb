"""Load WordNet's nouns."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from pyoxigraph import Literal, NamedNode, Triple

from kgzsl._util.garbage import seldom_collecting
from kgzsl._util.paths import StrPath
from kgzsl._util.progress import track
from kgzsl._util.traversal import reachable
from kgzsl.sources.lexicon import open_wordnet
from kgzsl.sources.source import Source, save
from kgzsl.sources.summary import ClassCounts, LoadReport
from kgzsl.sources.synsets import (
    CHILD,
    INSTANCE,
    INSTANCE_OF,
    MEMBER_OF,
    PARENT,
    PART,
    NounSynsets,
    Synset,
)
from kgzsl.sources.traits.phrases import possession
from kgzsl.store import ClassRef, KnowledgeStore
from kgzsl.store.keys import name_key
from kgzsl.store.names import Sense, choose, closest, unknown_class
from kgzsl.store.vocab import (
    KG,
    OWL,
    PREFIXES,
    RDF,
    RDFS,
    SKOS,
    class_id,
    english,
    mint,
    wordnet_node,
)

_GRAPH = mint("graph", "wordnet")
_ANIMAL_FILE, _BODY_FILE = 5, 8
_VISIBLE = {
    *["animal.n.01", "plant.n.02", "fungus.n.01", "artifact.n.01", "food.n.01", "food.n.02"],
    *["natural_object.n.01", "geological_formation.n.01"],
}


@seldom_collecting()
def load_wordnet(
    store: KnowledgeStore,
    root: str | Sequence[str] = (),
    path: StrPath | None = None,
    text: bool = True,
    replace: bool = False,
) -> LoadReport:
    """Load all nouns, or those under one or several `root` classes.

    The classes of an earlier load stay, unless `replace` is set.
    `path` is a folder of WordNet 3.0's database files, to use instead of the cached copy.
    Unless `text` is false, attributes and keywords are mined from the glosses: of all classes
    under a root, and otherwise of those that can be photographed.
    """
    nouns = NounSynsets(Path(path) if path else None)
    roots = [_find(nouns, name) for name in ([root] if isinstance(root, str) else root)]
    below = _closure(nouns, roots, CHILD, INSTANCE)
    kept = _loaded(store, nouns) - below if roots and not replace else set()
    classes = below | kept
    if is_whole := not roots or len(classes) == len(nouns):
        named = classes = set(track(nouns, "Reading WordNet"))
    else:
        # The genus, family and parts of a class are named, though they lie outside the root.
        parts = {part for synset in classes for part in nouns.linked(synset, PART)}
        named = _closure(nouns, classes, MEMBER_OF) | parts
    triples = [triple for synset in named for triple in _describe(nouns, synset)]
    triples += [triple for synset in classes for triple in _place(nouns, synset, classes)]
    described: set[Synset] = set()
    if text:
        described = _visible(nouns) | below if is_whole else classes
        triples += set(_part_traits(nouns, described))
    origins, nodes = [NamedNode(PREFIXES["wn"])], {synset.node for synset in described}
    save(store, Source("wordnet", _GRAPH, triples, origins, nodes), text=text)
    tops = sum(classes.isdisjoint(nouns.linked(one, PARENT, INSTANCE_OF)) for one in classes)
    counts = ClassCounts(len(classes), len(classes), len(classes), len(classes) - tops)
    notes = []
    if kept:
        unmined = "" if text else ", but no traits mined from their glosses"
        notes.append(
            f"Kept {len(kept):,} classes of the earlier load{unmined}. --replace drops them."
        )
    return LoadReport("wordnet", len(triples), notes, _GRAPH, counts)


def _loaded(store: KnowledgeStore, nouns: NounSynsets) -> set[Synset]:
    rows = store.select("store/classes-from", graph=_GRAPH) if store.exists else ()
    offsets = (class_id(row["class"])[1:] for row in rows)
    return {nouns[offset] for offset in offsets if offset in nouns}


def _closure(nouns: NounSynsets, start: Iterable[Synset], *symbols: str) -> set[Synset]:
    return reachable(start, lambda synset: nouns.linked(synset, *symbols))


def _visible(nouns: NounSynsets) -> set[Synset]:
    """The classes that can be photographed."""
    below = _closure(nouns, (s for s in nouns if s.name in _VISIBLE), CHILD, INSTANCE)
    return {synset for synset in below if not nouns.linked(synset, INSTANCE_OF)}


def _part_traits(nouns: NounSynsets, classes: Iterable[Synset]) -> Iterator[Triple]:
    """The parts that all of an animal's members show. WordNet also has meats and optional parts."""
    from kgzsl.sources.traits.ontology import LISTS
    from kgzsl.sources.traits.words import PARTS

    notable = PARTS - LISTS["bland"] - LISTS["optional"]
    for synset in classes:
        for part in nouns.linked(synset, PART) if synset.file == _ANIMAL_FILE else ():
            name = next(iter(part.lemmas)).removeprefix("animal ")
            if part.file in (_ANIMAL_FILE, _BODY_FILE) and name in notable:
                trait = possession([name])
                yield Triple(synset.node, KG.describedAs, trait.node)
                yield from trait.triples()


def _describe(nouns: NounSynsets, synset: Synset) -> Iterator[Triple]:
    node = synset.node
    label, *synonyms = synset.lemmas
    yield Triple(node, RDFS.label, english(label))
    for name in synonyms:
        yield Triple(node, SKOS.altLabel, english(name))
    yield Triple(node, SKOS.definition, english(synset.definition))
    for group in nouns.linked(synset, MEMBER_OF):
        yield Triple(node, KG.memberOf, group.node)


def _place(nouns: NounSynsets, synset: Synset, classes: set[Synset]) -> Iterator[Triple]:
    """What makes a synset a class: its ids, parents and parts, and how its names are used."""
    node = synset.node
    yield Triple(node, RDF.type, OWL.Class)
    yield Triple(node, SKOS.notation, Literal(class_id(node)))
    yield Triple(node, KG.synset, Literal(synset.name))
    for link, symbol in [(RDFS.subClassOf, PARENT), (SKOS.broader, INSTANCE_OF)]:
        for parent in nouns.linked(synset, symbol):
            if parent in classes:
                yield Triple(node, link, parent.node)
    for part in nouns.linked(synset, PART):
        yield Triple(node, KG.hasPart, part.node)
    for name, key in synset.lemmas.items():
        if uses := nouns.uses.get(key):
            sense = mint("sense", key)
            yield Triple(node, KG.sense, sense)
            yield Triple(sense, KG.senseKey, Literal(name_key(name)))
            yield Triple(sense, KG.uses, Literal(uses))


def _find(nouns: NounSynsets, name: str) -> Synset:
    """Look a root up in WordNet itself, since the store does not have it yet."""
    word = name.strip().lower().replace(" ", "_")
    node = wordnet_node(word.removeprefix(PREFIXES["wn"]).removeprefix("wn:"))
    if node and (offset := class_id(node)[1:]) in nouns:
        return nouns[offset]
    lemma, _, number = word.rpartition(".n.")
    if number.isdecimal() and 0 < int(number) <= len(nouns.offsets(lemma)):
        return nouns[nouns.offsets(lemma)[int(number) - 1]]
    if word not in nouns.index:
        word = open_wordnet(nouns.folder).morphy(word, "n") or word
    synsets = {nouns[offset].node: nouns[offset] for offset in nouns.offsets(word)}
    if not synsets:
        close = [known.replace("_", " ") for known in closest(word, nouns.index)]
        raise unknown_class(name, close, "Give a WordNet noun, such as animal.")
    senses = [_sense(nouns, synset, word) for synset in synsets.values()]
    return synsets[choose(name, name_key(word), senses).node]


def _sense(nouns: NounSynsets, synset: Synset, word: str) -> Sense:
    keys = (key for key in synset.lemmas.values() if key.startswith(f"{word}%"))
    uses = max(nouns.uses.get(key, 0) for key in keys)
    return Sense(ClassRef(synset.node, next(iter(synset.lemmas))), synset.definition, uses)
