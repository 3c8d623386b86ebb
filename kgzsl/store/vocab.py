"""Namespaces, and the IRIs that kgzsl mints. `ontologies/kgzsl.ttl` defines the terms."""

import re
from urllib.parse import quote, unquote

from pyoxigraph import BlankNode, Literal, NamedNode, Triple

Term = NamedNode | BlankNode | Literal | Triple

PREFIXES = {
    "kg": "urn:kgzsl:vocab#",
    "wn": "http://wordnet-rdf.princeton.edu/wn30/",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "prov": "http://www.w3.org/ns/prov#",
    "dct": "http://purl.org/dc/terms/",
    "dbo": "http://dbpedia.org/ontology/",
    "dbp": "http://dbpedia.org/property/",
    "dbr": "http://dbpedia.org/resource/",
}


class Namespace:
    """Terms as attributes: `RDFS.label` is the node `rdfs:label`."""

    def __init__(self, prefix: str) -> None:
        self._base = PREFIXES[prefix]

    def __getattr__(self, name: str) -> NamedNode:
        if name.startswith("_"):
            raise AttributeError(name)
        node = self.__dict__[name] = NamedNode(self._base + name)
        return node


KG, RDF, RDFS, OWL, XSD, SKOS, PROV, DCT, DBO = map(
    Namespace, ["kg", "rdf", "rdfs", "owl", "xsd", "skos", "prov", "dct", "dbo"]
)

_WNID = re.compile(r"n(\d{8})|(\d{8})-n", re.IGNORECASE)


def mint(kind: str, *parts: str) -> NamedNode:
    """An IRI of kgzsl's own.

    >>> mint("graph", "my birds.ttl").value
    'urn:kgzsl:graph:my%20birds.ttl'
    """
    return NamedNode(":".join(["urn:kgzsl", kind, *(quote(part, safe="") for part in parts)]))


def english(text: str) -> Literal:
    return Literal(text, language="en")


def wordnet_node(wnid: str) -> NamedNode | None:
    """The synset with the id `n02126139` or `02126139-n`, or None for any other text."""
    match = _WNID.fullmatch(wnid)
    return NamedNode(f"{PREFIXES['wn']}{match[1] or match[2]}-n") if match else None


def leading_wnid(text: str) -> tuple[str, str] | None:
    """The WordNet id with which a line of a list or a folder's name starts, and the rest.

    >>> leading_wnid("n02085620-Chihuahua"), leading_wnid("n02129165 lion, Panthera leo")
    (('n02085620', 'Chihuahua'), ('n02129165', 'lion, Panthera leo'))
    """
    match = re.fullmatch(rf"({_WNID.pattern})(?:[\s,;:|_-]+(?P<rest>.*))?", text, re.IGNORECASE)
    return (match[1].lower(), match["rest"] or "") if match else None


def is_synset(node: NamedNode) -> bool:
    return node.value.startswith(PREFIXES["wn"])


def class_id(node: NamedNode) -> str:
    """The WordNet id of a synset, and the IRI of anything else.

    >>> class_id(wordnet_node("02126139-n"))
    'n02126139'
    """
    offset = node.value.removeprefix(PREFIXES["wn"])
    return f"n{offset[:8]}" if _WNID.fullmatch(offset) else node.value


def local_name(node: NamedNode) -> str:
    """The end of an IRI as words, for a resource that has no label.

    >>> local_name(NamedNode("http://example.org/zoo#SugarGlider"))
    'Sugar Glider'
    >>> local_name(NamedNode("http://example.org/habitats/Salt_marsh#habitats"))
    'Salt marsh'
    """
    *path, name = re.split(r"[#/:]", node.value.rstrip("#/"))
    if "#" in node.value and name in (*path, "this", "id"):  # it only says what sort of thing
        name = path[-1]
    name = unquote(name)
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_+", " ", name).strip() or node.value
