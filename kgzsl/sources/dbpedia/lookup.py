"""Search DBpedia Lookup, which a load can do without."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any
from urllib.parse import urlencode

from pyoxigraph import NamedNode

from kgzsl._util.errors import some
from kgzsl._util.http import request
from kgzsl.sources.dbpedia import session
from kgzsl.sources.dbpedia.session import ServiceError, Session, web_address

_RESULTS = 10  # an entity that bears the name ranks high
_TIMEOUT = 20  # seconds; a search of its index is quick, unlike a SPARQL query
_FAILURES_IN_A_ROW = 2  # one may be due to the name, but two mean that it is down


@dataclass(frozen=True)
class Hit:
    """An entity that Lookup found, with the titles that redirect to it."""

    node: NamedNode
    aliases: list[str]
    comment: str


class Lookup:
    """Gives no hits where the service fails, and keeps account of that."""

    def __init__(self, url: str, session: Session) -> None:
        self.url = web_address(url, "--lookup")
        self.unanswered: set[str] = set()
        self.leads: dict[NamedNode, str] = {}  # the fullest comment of each entity found so far
        self._session = session
        self._answers: dict[str, list[Hit]] = {}
        self._failures = 0
        self._cause = ""

    def search(self, name: str) -> list[Hit]:
        if name not in self._answers and self._failures < _FAILURES_IN_A_ROW:
            try:
                self._answers[name] = self._ask(name)
                self._failures = 0
            except ServiceError as error:
                self._failures += 1
                self._cause = error.cause
        if name not in self._answers:
            self.unanswered.add(name)
            return []
        for hit in self._answers[name]:
            self.leads[hit.node] = max(self.leads.get(hit.node, ""), hit.comment, key=len)
        return self._answers[name]

    @property
    def notice(self) -> str:
        """What the user should know of failures, if there were any."""
        if not self.unanswered:
            return ""
        return (
            f"Lookup gave no answer for {some(sorted(self.unanswered))} ({self._cause}). "
            f"Check {self.url}, and load again for more links and descriptions."
        )

    def _ask(self, name: str) -> list[Hit]:
        words = " ".join(re.findall(r"[\w']+", name))  # punctuation is Lucene's query syntax
        if not words:
            return []
        query = urlencode({"query": words, "maxResults": _RESULTS, "format": "JSON"})
        address = f"{self.url}{'&' if '?' in self.url else '?'}{query}"
        send = partial(request, address, min(_TIMEOUT, session.TIMEOUT), session.MAX_REPLY_BYTES)
        return self._session.fetch(self.url, query, send, _hits)


def _hits(reply: Any) -> list[Hit]:
    hits = []
    for document in reply["docs"]:
        aliases, comment = _texts(document, "redirectlabel"), " ".join(_texts(document, "comment"))
        for iri in _texts(document, "resource") or _texts(document, "id"):  # newer versions: id
            with suppress(ValueError):  # one malformed IRI spoils no other hit
                hits.append(Hit(NamedNode(iri), aliases, comment))
    if reply["docs"] and not hits:
        raise ValueError("no document names its entity")
    return hits


def _texts(document: Any, field: str) -> list[str]:
    """A field's values, without the tags around the words that matched."""
    values = document.get(field) or []
    return [re.sub("</?B>", "", text) for text in ([values] if isinstance(values, str) else values)]
