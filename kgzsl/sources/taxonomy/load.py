"""State a taxonomy's classes as triples, match its outside parents, and report on it."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pyoxigraph import Literal, NamedNode, Triple

from kgzsl._util.errors import KgzslError, some
from kgzsl._util.garbage import seldom_collecting
from kgzsl._util.paths import StrPath
from kgzsl._util.traversal import grouped
from kgzsl.sources.known import KnownClasses, own_class, synset
from kgzsl.sources.mentions import Mention, new_class
from kgzsl.sources.source import file_source, located, save
from kgzsl.sources.summary import ClassCounts, LoadReport
from kgzsl.sources.taxonomy.entries import (
    Entries,
    Entry,
    refuse_cycles,
    refuse_nameless,
    set_namesakes_apart,
    under,
)
from kgzsl.sources.taxonomy.hierarchy import add_names, entries_of
from kgzsl.sources.taxonomy.layout import Layout
from kgzsl.sources.taxonomy.notes import store_notes
from kgzsl.sources.taxonomy.parents import match_parent, parent_triples
from kgzsl.sources.taxonomy.reading import read_table
from kgzsl.store import KnowledgeStore
from kgzsl.store.syntax import is_vocabulary
from kgzsl.store.vocab import OWL, RDF, RDFS, SKOS, english, wordnet_node

MAX_CLASSES = 300_000  # which take about 2 GB to load


class Taxonomy(NamedTuple):
    """The classes of a file, notes on how it was read, and the columns that were not."""

    entries: Entries
    notes: list[str]
    unused: list[str]


@seldom_collecting()
def load_taxonomy(
    store: KnowledgeStore,
    path: StrPath,
    *,
    columns: Mapping[str, str] | None = None,
    names: StrPath | None = None,
    root: str | Iterable[str] = (),
) -> LoadReport:
    """Load the classes of a table, a list or JSON, in place of an earlier load of the file.

    A row gives its parent by name or by id, or its place as a path or in a column for each level.
    A parent's name is that of a row, or else of a class of the store, or else of a new top class.

    `columns` says what the headings do not, as in `{"name": "Art", "levels": "Reich,Familie"}`.
    `names` is a second file, which has names or common names for the ids of the first.
    `root` keeps only the classes under one or several.
    """
    roots = [root] if isinstance(root, str) else list(root)
    if is_vocabulary(path):
        from kgzsl.sources.rdf import load_rdf

        if columns or names or roots:
            raise KgzslError(
                f"{path} is RDF or OBO, which is loaded whole. Leave out the root, the names and "
                "the columns, and choose a branch later, as with `predict --under`."
            )
        return load_rdf(store, path)[0]
    entries, notes, unused = read_taxonomy(path, columns, names, roots)
    outside = [name for entry in entries.values() for name in entry.outside]
    labels = [*(entry.label for entry in entries.values()), *outside]
    outline = [Triple(own_class(label), RDF.type, OWL.Class) for label in labels]
    source = located(store, file_source("taxonomy", Path(path), outline))
    known = KnownClasses(store, source.graph, labels)
    nodes = {key: wordnet_node(e.id) or known.own(e.label) for key, e in entries.items()}
    mentions = _match_parents(known, entries, nodes)
    triples = parent_triples(mentions).union(*(m.triples(source.graph) for m in mentions))
    for key, entry in entries.items():
        triples.update(_describe(nodes[key], entry))
        triples.update(Triple(nodes[key], RDFS.subClassOf, nodes[p]) for p in entry.parents)
    notes += store_notes(known, entries, nodes, mentions)
    counts = ClassCounts.of(triples)
    save(store, replace(source, triples=triples))
    counts.warn_of_gaps(source.name, _advice(counts, entries, unused))
    return LoadReport(source.name, len(triples), notes, source.graph, counts, unused)


def read_taxonomy(
    path: StrPath,
    columns: Mapping[str, str] | None = None,
    names: StrPath | None = None,
    roots: Collection[str] = (),
) -> Taxonomy:
    """All of `load_taxonomy` that needs no store."""
    columns = columns or {}
    layout = Layout(read_table(path, columns), columns)
    entries, notes = entries_of(layout), layout.table.notes
    if layout.blanked:
        notes.append(f"Took these cells as empty: {some(sorted(layout.blanked))}")
    if names:
        count = add_names(entries, Layout(read_table(names, {}), {}))
        notes.append(f"{Path(names).name} has names for {count:,} classes.")
    refuse_nameless(path, entries)
    refuse_cycles(path, entries)
    namesakes = set_namesakes_apart(entries)
    if roots:
        entries = under(roots, path, entries)
    if len(entries) > MAX_CLASSES:
        raise KgzslError(
            f"{path} gives {len(entries):,} classes, and the limit is {MAX_CLASSES:,}. "
            "Choose a part with --root."
        )
    kept = set(entries.values())
    if shown := [entry.label for entry in namesakes if entry in kept]:
        notes.append(f"These namesakes are different classes, and got a bracket: {some(shown, 6)}")
    return Taxonomy(entries, notes, layout.unused)


def _match_parents(
    known: KnownClasses, entries: Entries, nodes: Mapping[object, NamedNode]
) -> list[Mention]:
    own = cache(known.own)
    links = ((own(name), (name, nodes[key])) for key, e in entries.items() for name in e.outside)
    return [
        match_parent(known, Mention(its[0][0], children=tuple(sorted({c.value for _, c in its}))))
        for its in grouped(links).values()
    ]


def _describe(node: NamedNode, entry: Entry) -> Iterator[Triple]:
    is_named = entry.name or entry.common_names
    yield from new_class(node, entry.label) if is_named else [Triple(node, RDF.type, OWL.Class)]
    if entry.description:
        yield Triple(node, SKOS.definition, english(entry.description))
    if entry.wnid:
        yield Triple(node, OWL.sameAs, synset(entry.wnid, entry.name))
    others = {entry.name, *entry.common_names} - {entry.label}
    for name in filter(None, others.union(entry.synonyms)):
        yield Triple(node, SKOS.altLabel, english(name))
    # Photos may be labelled by id. A mere number could as well be that of another file.
    is_code = is_named and re.search(r"[^\W\d]", entry.id) and not wordnet_node(entry.id)
    for code in [*entry.codes, entry.id] if is_code and "http" not in entry.id else entry.codes:
        yield Triple(node, SKOS.hiddenLabel, Literal(code))


def _advice(counts: ClassCounts, entries: Entries, unused: list[str]) -> str:
    if all(wordnet_node(entry.id) for entry in entries.values()):
        return "They have those of WordNet, once `kgzsl load wordnet` has loaded it."
    if not counts.labelled:
        return "It has only ids. Give a table of ids and names too, as with --names."
    gaps = {"parent": counts.with_parent, "description": counts.described}
    missing = [role for role, count in gaps.items() if not count]
    if unused:
        return f"If a column has it, name that, as with --{' or --'.join(missing)}."
    return f"A column `{'` or `'.join(missing)}` would tell the model more than a name does."
