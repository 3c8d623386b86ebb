"""Tell whether the knowledge that a run used has changed, and in which sources."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from typing import TYPE_CHECKING

from pyoxigraph import Literal, NamedNode, Triple

from kgzsl._util.cache import cached
from kgzsl._util.errors import KgzslError
from kgzsl._util.traversal import grouped
from kgzsl.store.backups import digest_line
from kgzsl.store.knowledge import PROPERTIES, Fact
from kgzsl.store.transaction import derived_graph
from kgzsl.store.vocab import KG, RDF, XSD, local_name

if TYPE_CHECKING:
    from kgzsl.store.runs import Run
    from kgzsl.store.store import KnowledgeStore

_DIGITS = 16  # of a digest: 64 bits do not meet by chance
_BEHIND = "behind"  # in place of a digest, which no knowledge has


@dataclass(frozen=True)
class Basis:
    """What a run knew."""

    as_of: Literal  # when the store's knowledge had last been written
    digests: Mapping[str, str]  # of what it used, by kind; none for a run of kgzsl 0.1
    shares: frozenset[tuple[str, str, str]]  # a kind, a digest of a source's part in it, its name

    @classmethod
    def now(cls, store: KnowledgeStore, used: Iterable[Fact]) -> Basis:
        return cls(cls.dated(store).as_of, digests(used), frozenset(_shares(store)))

    @classmethod
    def dated(cls, store: KnowledgeStore) -> Basis:
        times = (row["loaded"].value for row in store.select("store/run-sources"))
        as_of = Literal(store.last_change or max(times), datatype=XSD.dateTime)
        return cls(as_of, {}, frozenset())

    @classmethod
    def of(cls, run: Run) -> Basis:
        own = (text.value.split(" ", 1) for text in run.values(KG.knowledgeDigest))
        shares = (tuple(text.value.split(" ", 2)) for text in run.values(KG.sourceDigest))
        return cls(run.values(KG.knowledgeAsOf)[0], dict(own), frozenset(shares))

    def behind(self, current: Mapping[str, str]) -> Basis:
        """For a run that took in only some of the changes that lead to the `current` digests."""
        changed = dict.fromkeys(self.changed_kinds(current), _BEHIND)
        return Basis(self.as_of, {**current, **changed}, self.shares) if self.digests else self

    def changed_kinds(self, current: Mapping[str, str]) -> list[str]:
        return [kind for kind in PROPERTIES if self.digests.get(kind) != current.get(kind)]

    def triples(self, run: NamedNode) -> Iterator[Triple]:
        yield Triple(run, KG.knowledgeAsOf, self.as_of)
        for link, rows in [
            (KG.knowledgeDigest, self.digests.items()),
            (KG.sourceDigest, self.shares),
        ]:
            yield from (Triple(run, link, Literal(" ".join(row))) for row in rows)


def digests(facts: Iterable[Fact]) -> dict[str, str]:
    """One for each kind, whatever the order of the facts and however often each is stated."""
    lines = grouped((str(kind), "\t".join(map(str, terms))) for kind, *terms in facts)
    return {kind: _digest("\n".join(sorted(set(own)))) for kind, own in lines.items()}


def stale_sources(run: Run) -> list[str]:
    """See `Run.stale_sources`. The knowledge is read again only once after each write."""
    store, basis = run.store, Basis.of(run)
    rows = store.select("store/run-changes", run=run.node)
    by_date = [row["name"].value if row["name"] else local_name(row["source"]) for row in rows]
    if not basis.digests:
        return by_date
    # The dates catch a write by kgzsl 0.1, which does not note its change.
    if not by_date and _is_untouched(store, basis) and _BEHIND not in basis.digests.values():
        return []

    def compare(_: object = None) -> list[bytes]:
        return [json.dumps(_changed_sources(run, basis)).encode()]

    try:
        (names,) = cached("stale sources", [f"{store.generation} {run.node}"], compare)
    except (KgzslError, OSError):  # the cache cannot be written
        (names,) = compare()
    return json.loads(names)


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:_DIGITS]


def _is_untouched(store: KnowledgeStore, basis: Basis) -> bool:
    read = datetime.fromisoformat
    return not store.last_change or read(store.last_change) == read(basis.as_of.value)


def _changed_sources(run: Run, basis: Basis) -> list[str]:
    """Those that differ in a kind that changed, or else in any: a new name can change a prompt."""
    if not (kinds := basis.changed_kinds(digests(run.knowledge()))):
        return []
    differences = basis.shares ^ set(_shares(run.store))
    likeliest = {name for kind, _, name in differences if kind in kinds}
    return sorted(likeliest or {name for *_, name in differences}) or [f"its {k}" for k in kinds]


def _shares(store: KnowledgeStore) -> Iterator[tuple[str, str, str]]:
    for row in store.select("store/run-sources"):
        for kind, links in PROPERTIES.items():
            stated = (
                triple
                for graph in (row["source"], derived_graph(row["source"]))
                for link in links
                for triple in store.stream(graph, link, KG.Class if link == RDF.type else None)
            )
            # A sum needs no order, and so no memory.
            if total := sum(int(_digest(digest_line(triple)), 16) for triple in stated):
                yield kind, f"{total:x}"[-_DIGITS:], row["name"].value
