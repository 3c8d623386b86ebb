"""Tell the user where a taxonomy's classes met those of the store, or were taken as one."""

from collections.abc import Hashable, Iterator, Mapping

from pyoxigraph import NamedNode

from kgzsl._util.errors import some
from kgzsl._util.traversal import grouped
from kgzsl.sources.known import KnownClasses
from kgzsl.sources.mentions import Mention
from kgzsl.sources.taxonomy.entries import Entries
from kgzsl.store.keys import name_key
from kgzsl.store.names import called
from kgzsl.store.vocab import is_synset

Nodes = Mapping[Hashable, NamedNode]


def store_notes(
    known: KnownClasses, entries: Entries, nodes: Nodes, mentions: list[Mention]
) -> Iterator[str]:
    yield from _parent_notes(known, mentions)
    if several := list(_with_several_parents(known, entries, nodes, mentions)):
        yield (
            f"These names are one class each, with several parents: {some(several)}. To keep "
            "namesakes apart, give each a bracket, as in 'mouse (rodent)' and 'mouse (device)'."
        )
    if alike := [" = ".join([e.name, *e.spellings]) for e in entries.values() if e.spellings]:
        yield f"These spellings are one class: {some(alike)}. A bracket keeps them apart."
    names = (name for entry in entries.values() for name in (entry.name, *entry.outside))
    if marked := dict.fromkeys(name for name in names if name.startswith("# ")):
        yield f"These are classes, and no comments: {some(marked)}"
    if twice := list(_namesakes(known, entries, nodes)):
        yield (
            f"The store has other classes of these names: {some(twice)}. "
            "If they are the same, give their ids in a wnid column."
        )


def _parent_notes(known: KnownClasses, mentions: list[Mention]) -> Iterator[str]:
    found = [mention for mention in mentions if not mention.label]
    if tops := [mention.label for mention in mentions if mention.label]:
        yield f"These parents are new top classes: {some(tops)}"
    if respelt := [
        f"{mention.name} as {label}"
        for mention in found
        if (label := known.other_spelling(mention.name, mention.node))
    ]:
        yield f"Took the parents {some(respelt)}. Give one a row to keep it apart."
    if unloaded := [mention.name for mention in found if mention.node not in known]:
        yield f"These parents get their names from `kgzsl load wordnet`: {some(unloaded)}"


def _with_several_parents(
    known: KnownClasses, entries: Entries, nodes: Nodes, mentions: list[Mention]
) -> Iterator[str]:
    """The classes whose name alone gave them several parents, here or with other sources."""
    outside = grouped((child, (m.node, m.name)) for m in mentions for child in m.children)
    for key, entry in entries.items():
        own = {nodes[parent]: entries[parent].label for parent in entry.parents}
        own.update(outside.get(nodes[key].value, ()))
        if not own or is_synset(nodes[key]):
            continue
        elsewhere = known.parents_elsewhere(nodes[key]) if known.has_key(entry.label) else {}
        if len(every := {**elsewhere, **own}) > (len(own) if entry.id else 1):
            yield f"{entry.label} (under {' and '.join(every.values())})"


def _namesakes(known: KnownClasses, entries: Entries, nodes: Nodes) -> Iterator[str]:
    for key, entry in entries.items():
        if entry.wnid or is_synset(nodes[key]) or not known.has_key(entry.label, nodes[key]):
            continue
        senses = called(entry.label, known.senses(name_key(entry.label)))
        if any(sense.ref.node != nodes[key] for sense in senses):
            yield entry.label
