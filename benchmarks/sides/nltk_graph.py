"""Copy WordNet's nouns from NLTK into an rdflib graph, as the triples that kgzsl stores."""

from urllib.parse import quote

from rdflib import OWL, RDF, RDFS, SKOS, Graph, Literal, Namespace, URIRef

from kgzsl.sources.lexicon import open_wordnet
from kgzsl.store.names import name_key
from kgzsl.store.vocab import PREFIXES

KG, WN = Namespace(PREFIXES["kg"]), Namespace(PREFIXES["wn"])


def load(root):
    build(root)


def build(root):
    wordnet, graph = open_wordnet(), Graph()
    if root:
        top = wordnet.synset(root)
        classes = {top, *top.closure(lambda s: s.hyponyms() + s.instance_hyponyms())}
        outside = {part for s in classes for part in s.part_meronyms()}
        outside |= {group for s in classes for group in s.closure(lambda s: s.member_holonyms())}
    else:
        classes, outside = set(wordnet.all_synsets("n")), set()
    for synset in classes | outside:
        node = _node(synset)
        for number, name in enumerate(synset.lemma_names()):
            label = Literal(name.replace("_", " "), lang="en")
            graph.add((node, SKOS.altLabel if number else RDFS.label, label))
            graph.add((node, KG.nameKey, Literal(name_key(name))))
        graph.add((node, SKOS.definition, Literal(synset.definition(), lang="en")))
        for group in synset.member_holonyms():
            graph.add((node, KG.memberOf, _node(group)))
        if synset in classes:
            for link, value in _placement(synset, classes):
                graph.add((node, link, value))
            for lemma in synset.lemmas():
                if lemma.count():
                    sense = URIRef(f"urn:kgzsl:sense:{quote(lemma.key(), safe='')}")
                    graph.add((node, KG.sense, sense))
                    graph.add((sense, KG.senseKey, Literal(name_key(lemma.name()))))
                    graph.add((sense, KG.uses, Literal(lemma.count())))
    return graph


def _placement(synset, classes):
    return [
        (RDF.type, OWL.Class),
        (RDF.type, KG.Class),
        (SKOS.notation, Literal(f"n{synset.offset():08d}")),
        (KG.synset, Literal(synset.name())),
        *((RDFS.subClassOf, _node(s)) for s in synset.hypernyms() if s in classes),
        *((SKOS.broader, _node(s)) for s in synset.instance_hypernyms() if s in classes),
        *((KG.hasPart, _node(s)) for s in synset.part_meronyms()),
    ]


def _node(synset):
    return WN[f"{synset.offset():08d}-n"]
