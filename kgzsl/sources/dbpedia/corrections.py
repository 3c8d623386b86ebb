"""Read the links that a user gives."""

import re
from urllib.parse import unquote

from pyoxigraph import NamedNode

from kgzsl._util.errors import KgzslError, some
from kgzsl._util.paths import StrPath
from kgzsl._util.tables import read_records, read_rows
from kgzsl.sources.dbpedia.profiles import StoreClasses
from kgzsl.sources.dbpedia.titles import node_of
from kgzsl.store import KnowledgeStore
from kgzsl.store.names import UnknownClassError
from kgzsl.store.vocab import class_id, wordnet_node

Corrections = dict[NamedNode, NamedNode | None]  # None forbids a link

_FORBIDDEN = ("", "-", "'-", "\N{EN DASH}", "\N{EM DASH}")
_AUTOMATIC = "?"
_ARTICLE_ADDRESS = re.compile(
    r"dbr:|https?://(?:dbpedia\.org/(?:resource|page)|en\.(?:m\.)?wikipedia\.org/wiki)/",
    re.IGNORECASE,
)


def read_corrections(
    store: KnowledgeStore, local: StoreClasses, path: StrPath | None
) -> tuple[Corrections, list[str]]:
    """The store's corrections, updated by a file's, and the file's ids that the store lacks."""
    corrections: Corrections = {
        local.representative(row["class"]): row["entity"]
        for row in store.select("dbpedia/corrections")
    }
    rows = _rows(path) if path else []
    listed: set[NamedNode] = set()
    absent = []
    for name, text in rows:
        try:
            node = local.representative(store.find(name).node)
        except UnknownClassError:
            if not wordnet_node(name) and ":" not in name:
                raise
            absent.append(name)  # a file may cover more classes than the store has
            continue
        earlier = corrections.pop(node, _AUTOMATIC)
        if text != _AUTOMATIC:
            corrections[node] = None if text in _FORBIDDEN else _entity(text, path)
        if node in listed and earlier != corrections.get(node, _AUTOMATIC):
            raise KgzslError(f"{path} gives {class_id(node)} two entities. Keep one of its rows.")
        listed.add(node)
    if absent and not listed:
        raise KgzslError(f"The store has no class of {path} ({some(absent)}). Load them first.")
    return corrections, absent


def _rows(path: StrPath) -> list[tuple[str, str]]:
    """Each row's class and entity. X-ZSL's file has no header: id, names, title and IRI."""
    rows = read_rows(path)
    if rows and all(len(row) == 4 and wordnet_node(row[0]) for row in rows):
        return [(row[0], row[3]) for row in rows]
    records = read_records(path, ["class", "entity"])
    for record in records:
        if not record["class"]:
            raise KgzslError(f"{path} has a row without a class. Fill it in, or delete the row.")
    return [(record["class"], record["entity"]) for record in records]


def _entity(text: str, path: StrPath | None) -> NamedNode:
    """The entity for a DBpedia IRI, the address of an English Wikipedia article, or its title."""
    title = text.strip("<>")
    if address := _ARTICLE_ADDRESS.match(title):
        title = unquote(title[address.end() :])
    try:
        if title and "://" not in title and "#" not in title:
            return node_of(title)
    except ValueError:
        pass
    raise KgzslError(
        f"{text!r} in {path} is not a DBpedia entity. Give its IRI or its Wikipedia title."
    )
