"""Explanations, the findings and sentences that make them, and their formats."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from itertools import chain
from typing import TYPE_CHECKING, Any

import pyoxigraph as ox

from kgzsl._util.render import unknown_format
from kgzsl.explain.rules import Rule
from kgzsl.explain.visible import VisibleTrait
from kgzsl.explain.wording import Templates
from kgzsl.store import ClassRef, Imsc
from kgzsl.store.results import rdf_text, rdflib_graph
from kgzsl.store.runs import LookAlike
from kgzsl.store.vocab import mint

if TYPE_CHECKING:
    import rdflib

_FRAMING = ("lead", "caveat", "advice")  # the kinds of sentence that are no evidence


def fingerprint(content: dict[str, Any]) -> str:
    """A part of a result's IRI, which keeps different results apart in one graph."""
    return sha256(json.dumps(content).encode()).hexdigest()[:12]


def cite(*paths: Iterable[ox.Triple]) -> tuple[ox.Triple, ...]:
    """The triples of all paths, each once."""
    return tuple(dict.fromkeys(chain(*paths)))


@dataclass(frozen=True)
class Finding:
    """What the store says of a class and some seen ones. `sentences/<kind>.jinja` words it."""

    kind: str  # taxonomy, attribute, triple or keyword
    form: str  # which sentence of that kind
    seen: tuple[ClassRef, ...]
    slots: Mapping[str, Any]  # what else the template fills in
    triples: tuple[ox.Triple, ...]
    distinctive: bool = True  # whether it sets these classes apart from most others
    ancestor: ClassRef | None = None  # where they meet, or whose traits they inherit


@dataclass(frozen=True)
class Sentence:
    """A sentence, and the triples in the store that it rests on."""

    kind: str  # of evidence; or else `lead`, `caveat`, `advice` or `measurement`
    text: str
    triples: tuple[ox.Triple, ...]

    def to_dict(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "sentence": self.text,
            "triples": [f"{t} ." for t in self.triples],
        }


@dataclass(frozen=True)
class Explanation:
    """How a class looks, what tells it from its look-alikes, and what it is recognised from."""

    ref: ClassRef
    run: str | None  # None where the user named the seen classes, which then have no weights
    imscs: list[Imsc]
    rules: list[Rule]
    sentences: list[Sentence]
    traits: Sequence[VisibleTrait] = ()  # those that its first sentence names
    look_alikes: Sequence[LookAlike] = ()

    @property
    def text(self) -> str:
        return " ".join(sentence.text for sentence in self.sentences)

    @property
    def evidence(self) -> list[Sentence]:
        return [sentence for sentence in self.sentences if sentence.kind not in _FRAMING]

    @cached_property
    def node(self) -> ox.NamedNode:
        """Its IRI in RDF output. One that says something else, as after an edit, has another."""
        basis = [self.run] if self.run else [imsc.ref.id for imsc in self.imscs]
        chosen = [f"against {one.ref.id}" for one in self.look_alikes if one.similarity is None]
        return mint("explanation", self.ref.id, *basis, *chosen, fingerprint(self.to_dict()))

    def __repr__(self) -> str:
        return self.text

    def to_dict(self) -> dict[str, Any]:
        return {
            "class": self.ref.id,
            "label": self.ref.label,
            "text": self.text,
            "imscs": [{**imsc.ref.to_dict(), "weight": imsc.weight} for imsc in self.imscs],
            "rules": [
                {
                    "from": [ref.id for ref in rule.seen],
                    "support": rule.support,
                    "confidence": rule.confidence,
                    "attributes": list(rule.attributes),
                }
                for rule in self.rules
            ],
            "evidence": [sentence.to_dict() for sentence in self.evidence],
            "traits": [trait.to_dict() for trait in self.traits],
            "look_alikes": [
                {**one.ref.to_dict(), "similarity": one.similarity} for one in self.look_alikes
            ],
        }


class Explanations(list[Explanation]):
    """What `explain` returns."""

    def __init__(self, explanations: Iterable[Explanation], templates: Templates) -> None:
        super().__init__(explanations)
        self.templates = templates

    def __repr__(self) -> str:
        return self.render()

    def _repr_html_(self) -> str:
        return self.templates.render("report/notebook-explanations.html", explanations=self)

    def render(self, format: str = "text") -> str:
        """The explanations as `text`, `json`, `turtle` or `jsonld`. `Report` makes a page."""
        match format:
            case "text":
                return self.templates.render("explanations.txt", explanations=self)
            case "json":
                return json.dumps([each.to_dict() for each in self], ensure_ascii=False, indent=1)
            case "turtle" | "jsonld":
                return rdf_text(self.triples(), format)
        raise unknown_format(format, "text, json, turtle or jsonld")

    def triples(self) -> list[ox.Triple]:
        return self.templates.triples("explanations.ttl", explanations=self)

    def to_rdflib(self) -> rdflib.Graph:
        return rdflib_graph(self.triples())
