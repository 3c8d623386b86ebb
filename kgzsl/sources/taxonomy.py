"""Load a user's own classes from a table of names, parents and descriptions."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from pyoxigraph import NamedNode, Triple

from kgzsl._util.errors import KgzslError, some
from kgzsl._util.paths import StrPath
from kgzsl._util.tables import read_records
from kgzsl._util.traversal import grouped
from kgzsl.sources.known import KnownClasses, new_class, own_class, synset
from kgzsl.sources.mentions import Mention
from kgzsl.sources.parents import match_parent
from kgzsl.sources.source import LoadReport, file_source, located, save
from kgzsl.store import KnowledgeStore
from kgzsl.store.keys import identity_key, name_key
from kgzsl.store.names import called
from kgzsl.store.vocab import OWL, RDFS, SKOS, english

Record = dict[str, str]
Rows = dict[NamedNode, list[Record]]
Parents = dict[NamedNode, dict[NamedNode, str]]  # of each class, with the name that was typed


def load_taxonomy(store: KnowledgeStore, path: StrPath) -> LoadReport:
    """Load a table with the columns name and parent, in place of an earlier load of it.

    The columns description, synonyms and wnid are optional. A parent is a row of the table, or
    else a class of the store, or else a new top class. Repeat a row for each further parent.
    """
    records = read_records(path, ["name", "parent"])
    _refuse_nameless(path, records)
    names = [name for r in records for name in (r["name"], r["parent"]) if name_key(name)]
    outline = [triple for name in set(names) for triple in new_class(own_class(name), name)]
    source = located(store, file_source("taxonomy", Path(path), outline))
    known = KnownClasses(store, source.graph, names)
    own = cache(known.own)
    rows = grouped((own(record["name"]), record) for record in records)
    triples = {triple for node, its in rows.items() for triple in _describe(path, node, its)}
    parents: Parents = defaultdict(dict)
    mentions = []
    for parent, its in grouped(
        (own(r["parent"]), r) for r in records if name_key(r["parent"])
    ).items():
        name, children = its[0]["parent"], sorted({own(record["name"]).value for record in its})
        if parent not in rows:
            mentions.append(match_parent(known, Mention(name, children=tuple(children))))
        for child in map(NamedNode, children):
            parents[child].setdefault(parent if parent in rows else mentions[-1].node, name)
    triples.update(*(mention.triples(source.graph) for mention in mentions))
    _refuse_cycles(path, parents, rows)
    triples |= {Triple(child, RDFS.subClassOf, p) for child in parents for p in parents[child]}
    notes = list(_parent_notes(known, len(rows), mentions))
    if several := list(_with_several_parents(known, rows, parents)):
        notes.append(
            f"These names are one class each, with several parents: {some(several)}. To keep "
            "namesakes apart, give each a bracket, as in 'mouse (rodent)' and 'mouse (device)'."
        )
    spellings = (dict.fromkeys(record["name"] for record in its) for its in rows.values())
    if alike := [" = ".join(group) for group in spellings if len(group) > 1]:
        notes.append(f"These spellings are one class: {some(alike)}. A bracket keeps them apart.")
    if marked := [name for name in dict.fromkeys(names) if name.startswith("# ")]:
        notes.append(f"These are classes, and no comments: {some(marked)}")
    if twice := list(_namesakes(known, rows)):
        notes.append(
            f"The store has other classes of these names: {some(twice)}. "
            "If they are the same, give their ids in a wnid column."
        )
    if ignored := records[0].keys() - {"", "name", "parent", "description", "synonyms", "wnid"}:
        notes.append(f"Ignored the columns: {some(sorted(ignored))}")
    save(store, replace(source, triples=triples))
    return LoadReport(source.name, len(triples), notes, source.graph)


def _refuse_nameless(path: StrPath, records: list[Record]) -> None:
    for record in records:
        if not record["name"]:
            raise KgzslError(
                f"The row '{', '.join(record.values())}' of {path} has no name. Add its name."
            )
    if not records:
        raise KgzslError(f"{path} has no rows below its header. Add one for each class.")


def _describe(path: StrPath, node: NamedNode, records: list[Record]) -> Iterator[Triple]:
    name = records[0]["name"]

    def only(column: str) -> str:
        """The value that the class's rows agree on, but for case and spacing."""
        given = [record[column] for record in records if record.get(column)]
        if len({identity_key(value) for value in given}) > 1:
            raise KgzslError(
                f"The rows for {name} in {path} differ in their {column}: "
                f"{some(map(repr, dict.fromkeys(given)))}. Make them agree or, if they are "
                f"namesakes, give each a bracket, as in '{name} ({records[0]['parent'] or 'one'})'."
            )
        return given[0] if given else ""

    yield from new_class(node, only("name"))
    if description := only("description"):
        yield Triple(node, SKOS.definition, english(description))
    if wnid := only("wnid"):
        yield Triple(node, OWL.sameAs, synset(wnid, name))
    for record in records:
        synonyms = map(str.strip, re.split(r"[;,|]", record.get("synonyms", "")))
        yield from (Triple(node, SKOS.altLabel, english(other)) for other in synonyms if other)


def _parent_notes(known: KnownClasses, rows: int, mentions: list[Mention]) -> Iterator[str]:
    tops = [mention.label for mention in mentions if mention.label]
    found = [mention for mention in mentions if not mention.label]
    yield f"{rows + len(tops):,} classes"
    if tops:
        yield f"These parents are new top classes: {some(tops)}"
    if respelt := [
        f"{mention.name} as {label}"
        for mention in found
        if (label := known.other_spelling(mention.name, mention.node))
    ]:
        yield f"Took the parents {some(respelt)}. Give one a row to keep it apart."
    if unloaded := [mention.name for mention in found if mention.node not in known]:
        yield f"These parents get their names from `kgzsl load wordnet`: {some(unloaded)}"


def _with_several_parents(known: KnownClasses, rows: Rows, parents: Parents) -> Iterator[str]:
    """The classes that have several parents, with those that other sources give them."""
    for node, own in parents.items():
        if len(every := {**known.parents_elsewhere(node), **own}) > 1:
            yield f"{rows[node][0]['name']} (under {' and '.join(every.values())})"


def _namesakes(known: KnownClasses, rows: Rows) -> Iterator[str]:
    for node, records in rows.items():
        name = records[0]["name"]
        senses = called(name, known.senses(name_key(name)))
        if any(s.ref.node != node for s in senses) and not any(r.get("wnid") for r in records):
            yield name


def _refuse_cycles(path: StrPath, parents: Parents, rows: Rows) -> None:
    try:
        TopologicalSorter(parents).prepare()
    except CycleError as error:
        cycle = " > ".join(rows[node][0]["name"] for node in error.args[1])
        raise KgzslError(
            f"{path} makes a class its own ancestor: {cycle}. Correct one of these parents."
        ) from error
