import json
import subprocess
import sys
from collections import Counter, defaultdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

import kgzsl
from kgzsl.sources.text.analysis import analyse
from kgzsl.sources.text.triples import lead
from kgzsl.store.vocab import wordnet_node


def read(text, name="quoll"):
    ((traits, keywords),) = analyse([(text, [name])])
    return set(map(str, traits)), {label for _, label, _ in keywords}


def rows(store, query):
    return [tuple(map(str, row.values())) for row in store.query(query)]


@pytest.mark.parametrize(
    ("text", "traits"),
    [
        (
            "long-legged spotted cat of Africa having large ears",
            "have long legs; have spots; are found in Africa; have large ears",
        ),
        (
            "any of several nocturnal Australian marsupials that feed on insects and worms",
            "are nocturnal; are found in Australia; eat insects; eat worms",
        ),
        ("a wader of marshes; southern Asia", "live in marshes; are found in southern Asia"),
        ("whale with large dorsal fin", "have a large dorsal fin"),
        # Negation
        ("cat having untufted ears", "have untufted ears"),
        ("lizard lacking legs and a long tail", ""),
        ("ape having no tail", ""),
        ("snake that is not venomous", ""),
        ("bird formerly of Europe; extinct in Asia", ""),
        ("large extinct bird of Madagascar", "are large; are extinct"),
        # Hedges and alternatives
        ("small sometimes spotted deer", "are small"),
        ("large black or brown bear", "are large"),
        ("frog of Africa or Asia", ""),
        ("wild and domesticated birds", ""),
        ("snail having a short smooth or spirally ridged shell", "have a short shell"),
        ("beetle; some species have long horns", ""),
        ("small to medium-sized fish having spines or scales", ""),
        # Sex, age and season
        ("duck having a green head in the male", ""),
        ("moth; larvae are hairy; feed on leaves", ""),
        ("hare; white in winter", ""),
        # Another subject
        ("cat that preys on striped antelopes with long horns", "eat antelopes"),
        ("dog resembling a lion with a long mane", ""),
        ("whale; larger than porpoises", ""),
        ("terrier developed in Germany", ""),
        ("tick parasitic on large African mammals", ""),
        ("a variety of black bass", ""),
        ("large genus of small birds", "are small"),
        # Prose
        (
            "The quoll (Dasyurus), also known as the native cat, is a small marsupial native to "
            "Australia. It has a pink nose. Its prey is striped. They have manes.",
            "are small; are found in Australia; have a pink nose",
        ),
        ("Large owls hunt the quoll. They have sharp talons.", ""),
        (
            "A small marsupial with a bushy tail. It eats insects.",
            "are small; have a bushy tail; eat insects",
        ),
    ],
)
def test_mined_traits(text, traits):
    assert read(text)[0] == set(filter(None, traits.split("; ")))


def test_only_living_things_have_a_range():
    assert read("large flag of the United Kingdom", "Union Jack")[0] == {"are large"}


def test_keywords_match_by_their_head():
    _, first = read("The quoll is an African species. It hunts by its excellent hearing.")
    _, second = read("any member of a genus of Africa with well-developed hearing and no claws")
    assert first == second == {"hearing", "Africa"}


def test_the_lead_has_whole_sentences_and_no_tags():
    assert lead("<p>Salt &amp; <b>pepper</b></p>\n") == "Salt & pepper"
    assert lead("It is a very long text. " * 100) == ("It is a very long text. " * 41).strip()


WORDS = """a the small black and or to not with having of in feeds on cat breed genus Africa
North tail legs rows is has It The quoll , ; . ( ) - sometimes very insects marshes but
two long-legged"""


@given(st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=12).map(" ".join))
def test_nothing_is_taken_from_a_comparison(tail):
    assert read(f"mammal resembling {tail.replace(';', ',')}")[0] == set()
    assert all(trait.strip() == trait for trait in read(tail)[0])


DESCRIBED = """SELECT ?verb ?complement {{ <{}> kg:describedAs/kg:implies? ?a .
    ?a kg:verb ?verb ; kg:complement ?complement }}"""


def described(store, node):
    return {" ".join(row) for row in rows(store, DESCRIBED.format(node))}


def test_wordnet_alone_relates_the_serval_to_the_cheetah(animals_master):
    serval, cheetah = (
        described(animals_master, wordnet_node(n).value) for n in ["n02126139", "n02130308"]
    )
    assert serval & cheetah >= {"have long legs", "have spots", "are found in Africa"}


def test_wordnet_parts_and_plurals(animals_master):
    bird, horse = (wordnet_node(n).value for n in ["n01503061", "n02374451"])
    assert described(animals_master, bird) >= {"have wings", "have feathers", "have a beak"}
    assert not [trait for trait in described(animals_master, horse) if "meat" in trait]
    assert rows(animals_master, f"SELECT ?p {{ <{horse}> kg:plural ?p }}") == [("horses",)]


def test_no_text(store, cli):
    cli(store, "load", "wordnet", "--root", "equine", "--no-text")
    assert rows(store, "SELECT ?s { ?s kg:describedAs|kg:hasKeyword|kg:plural ?o }") == []
    (mule,) = kgzsl.explain(store, "mule", seen="hinny")
    assert "Both are kinds of equine" in mule.text


GRAPH = """
:quoll rdfs:subClassOf :marsupial ; dct:description "Petit et <b>nocturnal</b>"@fr ;
    rdfs:comment "<p>A spotted marsupial with sharp claws.</p>"@en-AU .
:marsupial rdfs:label "marsupial" .
[] rdfs:comment "striped cat" .
"""


def test_any_source_is_mined(store, turtle):
    kgzsl.load_rdf(store, turtle(GRAPH))
    quoll = "http://example.org/quoll"
    assert described(store, quoll) == {"have spots", "have sharp claws", "have claws"}
    assert rows(store, "SELECT ?s ?l { ?s kg:hasKeyword/rdfs:label ?l }") == [(quoll, "claws")]
    assert rows(store, "SELECT ?p { ?s kg:plural ?p }") == [("marsupials",)]


def test_a_cached_text_needs_no_spacy(store, turtle, tmp_path):
    path = turtle(GRAPH)
    kgzsl.load_rdf(store, path)
    code = f"""import sys, kgzsl
kgzsl.load_rdf(kgzsl.KnowledgeStore({str(tmp_path / "again")!r}), {str(path)!r})
print(sorted({{"spacy", "inflect"}} & set(sys.modules)))"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout == "[]\n"


def test_most_unseen_classes_share_something_specific(animals_master, data):
    """A class's own traits and keywords count, and its parent's traits."""

    def pairs(predicate):
        found = defaultdict(set)
        for subject, value in rows(animals_master, f"SELECT ?s ?o {{ ?s {predicate} ?o }}"):
            found[subject].add(value)
        return found

    traits, implies, parents, features = map(
        pairs, ["kg:describedAs", "kg:implies", "rdfs:subClassOf", "kg:hasKeyword"]
    )
    for node, above in parents.items():
        stated = traits[node].union(*(traits[parent] for parent in above))
        features[node].update(stated, *(implies[trait] for trait in stated))
    counts = Counter(feature for some in features.values() for feature in some)
    imscs = json.loads((data / "xzsl/IMSC.json").read_text())
    unseen = (data / "xzsl/unseen.txt").read_text().split()

    def shares(wnid, seen):
        common = features[wordnet_node(wnid).value] & features[wordnet_node(seen).value]
        return any(counts[feature] < len(parents) / 4 for feature in common)

    covered = sum(any(shares(wnid, seen) for seen in imscs.get(wnid, [])) for wnid in unseen)
    assert covered / len(unseen) >= 0.7
