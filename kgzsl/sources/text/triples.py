"""Find a source's texts, have each analysed once, and state the results as triples."""

import hashlib
import html
import json
import re
from collections.abc import Collection, Container, Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pyoxigraph import Literal, NamedNode, Triple

from kgzsl._util.cache import cached
from kgzsl._util.paths import ONTOLOGIES
from kgzsl._util.traversal import reachable
from kgzsl.sources.resources import SPACY_MODEL
from kgzsl.sources.statements import english_texts, having, parents_of
from kgzsl.store.vocab import DBO, DCT, KG, OWL, RDF, RDFS, SKOS, english, local_name, mint

if TYPE_CHECKING:
    from kgzsl.sources.traits.model import Wording

_DESCRIPTIONS = {SKOS.definition, RDFS.comment, DCT.description, DBO.abstract, DBO.description}
_NAMES = {RDFS.label, SKOS.prefLabel, SKOS.altLabel}
_SCHEMA_TYPES = {OWL.Ontology, OWL.ObjectProperty, OWL.DatatypeProperty, RDF.Property, KG.Attribute}
_LEAD_CHARACTERS = 1000


def text_triples(
    triples: Collection[Triple], only: Container[NamedNode] | None = None
) -> set[Triple]:
    """The attributes and keywords of all described resources, or of `only` these."""
    names, parents = english_texts(triples, _NAMES), parents_of(triples)
    schema = {s for s, _, kind in having(triples, {RDF.type}) if kind in _SCHEMA_TYPES}
    jobs = [
        (node, json.dumps([text, sorted(names.get(node) or [local_name(node)])]))
        for node, texts in english_texts(triples, _DESCRIPTIONS).items()
        if node not in schema and (only is None or node in only)
        for text in filter(None, map(lead, texts))
    ]
    results = cached(_job("text"), [job for _, job in jobs], _analyse) if jobs else []
    links, traits, keywords = set(), set(), set()
    for (node, _), result in zip(jobs, results, strict=True):
        mined, mentioned = json.loads(result)
        for trait in map(_trait, mined):
            traits.add(trait)
            links.add(Triple(node, KG.describedAs, trait.node))
        # That the zebra's gloss mentions equines is already in the hierarchy.
        ancestors = reachable(parents.get(node, ()), parents.get)
        above = {name for one in ancestors for name in names.get(one, ())}
        for term, label, tag in mentioned:
            if term not in above:
                keywords.add((term, label, tag))
                links.add(Triple(node, KG.hasKeyword, mint("keyword", term)))
    return links.union(*(trait.triples() for trait in traits), *(_keyword(*k) for k in keywords))


def plural_triples(triples: Collection[Triple]) -> list[Triple]:
    """The plural name of each class that has a child."""
    labels = english_texts(triples, {RDFS.label}) | english_texts(triples, {SKOS.prefLabel})
    parents = {parent for several in parents_of(triples).values() for parent in several}
    # A parent that only another source describes is named there.
    parents &= {triple.subject for triple in triples}
    names = {node: min(labels.get(node) or [local_name(node)]) for node in parents}
    plurals = cached(_job("plural"), list(names.values()), _pluralise) if names else []
    return [
        Triple(node, KG.plural, english(plural.decode()))
        for node, plural in zip(names, plurals, strict=True)
    ]


def lead(text: str) -> str:
    """A text without its HTML, cut after a whole sentence if it is long."""
    plain = " ".join(html.unescape(re.sub(r"</?[a-zA-Z][^<>]*>", " ", text)).split())
    plain = re.sub(r"(?<=[a-z]{2}\.)(?=[A-Z][a-z])", " ", plain)  # paragraphs that ran together
    if len(plain) <= _LEAD_CHARACTERS:
        return plain
    start = plain[:_LEAD_CHARACTERS]
    return start[: start.rfind(". ") + 1 or start.rfind(" ") + 1].strip()


@cache
def _job(name: str) -> str:
    """A cache key that changes with the code and the word lists."""
    sources = Path(__file__).parents[1]
    files = [*sources.glob("text/*.py"), *sources.glob("traits/*.py")]
    files += [
        *ONTOLOGIES.glob("*-words.toml"),
        ONTOLOGIES / "traits.ttl",
        ONTOLOGIES / "looks.toml",
    ]
    files.append(ONTOLOGIES / "benchmarks.toml")  # its idioms fix the kinds of some wordings
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(files)))
    return f"{name} {SPACY_MODEL} {digest.hexdigest()[:16]}"


def _analyse(jobs: list[str]) -> Iterator[bytes]:
    from kgzsl.sources.text.analysis import analyse

    for traits, keywords in analyse([json.loads(job) for job in jobs]):
        yield json.dumps([list(map(_fields, traits)), keywords]).encode()


def _pluralise(names: list[str]) -> list[bytes]:
    from kgzsl.sources.traits.plurals import plural

    return [plural(name).encode() for name in names]


def _fields(trait: "Wording") -> list[Any]:
    return [trait.verb, trait.complement, trait.kind, list(map(_fields, trait.implies))]


def _trait(fields: list[Any]) -> "Wording":
    from kgzsl.sources.traits.model import Wording

    verb, complement, kind, implies = fields
    return Wording(verb, complement, kind, tuple(map(_trait, implies)))


def _keyword(term: str, label: str, tag: str) -> list[Triple]:
    node = mint("keyword", term)
    return [
        Triple(node, RDF.type, KG.Keyword),
        Triple(node, RDFS.label, english(label)),
        Triple(node, KG.partOfSpeech, Literal(tag)),
    ]
