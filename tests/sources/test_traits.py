import json

import pyoxigraph as ox
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgzsl import KgzslError
from kgzsl.sources.attributes.dialect import benchmark_wording, parse
from kgzsl.sources.traits import attribute
from kgzsl.sources.traits.ontology import DEFAULT_VERBS, IDIOMS
from kgzsl.sources.traits.plurals import plural
from kgzsl.store.vocab import KG, RDF


def benchmark(name, relation=""):
    return benchmark_wording(*parse(name, relation)[:2])


@pytest.mark.parametrize(
    ("relation", "value", "wording", "kind"),
    [
        ("has", "longleg", "have long legs", "BodyPart"),
        ("has", "longneck", "have a long neck", "BodyPart"),
        ("has", "walks", "walk", "Behaviour"),
        ("has", "strong", "are strong", "Quality"),
        ("has", "quadrapedal", "are quadrupedal", "Behaviour"),
        ("has", "fish", "eat fish", "Diet"),
        ("is", "fish", "are fish", "Quality"),
        ("live_in", "plains", "live on plains", "Habitat"),
        ("live_in", "vegetation", "are associated with vegetation", "Quality"),
        ("has_wing_color", "black", "have black wings", "BodyPart"),
        ("has_belly_color", "orange", "have an orange belly", "BodyPart"),
        ("", "has_bill_shape::hooked_seabird", "have a hooked seabird bill", "BodyPart"),
        ("has_bill_shape", "dagger", "have a dagger-shaped bill", "BodyPart"),
        ("has_bill_length", "longer_than_head", "have a bill longer than the head", "BodyPart"),
        ("has_size", "small_(5_-_9_in)", "are small (5 to 9 inches)", "Size"),
        ("has part", "hoof", "have hooves", "BodyPart"),
        ("hasBodyPart", "BushyTail", "have a bushy tail", "BodyPart"),
        ("hasPart", "engine", "have an engine", "Quality"),
        ("eats", "grass", "eat grass", "Diet"),
        ("preysOn", "Mouse", "eat mice", "Diet"),
        ("diet", "carnivore", "are carnivores", "Quality"),
        ("made of", "wood", "are made of wood", "Quality"),
        ("colour", "red", "are red", "Colour"),
        ("colour", "salmon", "are salmon in colour", "Colour"),
        ("habitat", "Kenya", "are found in Kenya", "Place"),
        ("habitat", "city", "live in cities", "Habitat"),
        ("number of legs", "4", "have four legs", "BodyPart"),
        ("usedFor", "cutting", "are used for cutting", "Quality"),
        ("eatenBy", "lion", "are eaten by lions", "Quality"),
        ("venomous", "no", "are not venomous", "Quality"),
        ("lacks", "tail", "have no tail", "BodyPart"),
        ("", "lays eggs", "lay eggs", "Behaviour"),
        ("", "lives in marshes", "live in marshes", "Habitat"),
        ("", "sailing/boating", "are associated with sailing or boating", "Quality"),
        ("IUCN status", "LC", "have the iucn status “LC”", "Quality"),
        ("", "xqzzy", "have the attribute “xqzzy”", "Quality"),
    ],
)
def test_the_benchmarks_wording(relation, value, wording, kind):
    trait = benchmark(value, relation)
    assert (str(trait), trait.kind) == (wording, kind)


@pytest.mark.parametrize(
    "values",
    [
        ["Long legs", "long legs", "Long_Leg", "long-legged", "has long legs"],
        ["gray", "grey", "colour::Gray"],
        ["spots", "spotted", "spot"],
        ["black and white", "black-and-white", "white and black"],
        ["found in Africa", "lives in Africa", "continent::africa"],
    ],
)
def test_attributes_that_say_the_same_have_one_meaning_and_their_own_nodes(values):
    assert len({attribute(value).meaning for value in values}) == 1
    assert len({attribute(value).node for value in values}) == len(values)


@pytest.mark.parametrize(
    ("value", "implied"),
    [
        ("long thin legs", {"have long legs", "have thin legs", "have legs"}),
        ("spotted coat", {"have spots"}),
        ("reddish-brown", {"are brown"}),
        ("long hind legs", {"have hind legs"}),
        (
            "found in Kenya",
            {"are found in East Africa", "are found in Africa", "are found in the Old World"},
        ),
        ("vestigial wings", set()),
        ("no long tail", set()),
        ("black and white", set()),
    ],
)
def test_implications(value, implied):
    assert set(map(str, attribute(value).implies)) == implied


def test_a_value_without_words_is_refused():
    with pytest.raises(KgzslError, match="has no words"):
        attribute(" _ ", "has")


def test_idioms_use_the_ontologys_kinds():
    assert len(DEFAULT_VERBS) == 10
    assert {kind for kind, _, _ in IDIOMS.values()} <= {*DEFAULT_VERBS}


def test_plurals():
    plurals = {
        "bird of prey": "birds of prey",
        "fish": "fish",
        "deer": "deer",
        "sheep": "sheep",
        "mongoose": "mongooses",
        "cattle": "cattle",
        "wading birds": "wading birds",
        "Canada Goose": "Canada Geese",
        "Doberman": "Dobermans",
        "bonobo": "bonobos",
        "Felidae": "Felidae",
        "mouse (rodent)": "mice (rodent)",
        "fruit tart, fresh": "fruit tarts, fresh",
        "house on stilts": "houses on stilts",
    }
    assert {name: plural(name) for name in plurals} == plurals


@pytest.mark.parametrize(
    ("typed", "wording"),
    [
        ("is a mammal", "are mammals"),
        ("is not an insect", "are not insects"),
        ("is a=bird of prey", "are birds of prey"),
        ("lives in a forest", "live in forests"),
        ("eats a mouse", "eat mice"),
        ("eats a few insects", "eat a few insects"),
        ("eats eggs of birds", "eat eggs of birds"),
        ("has a mane", "have a mane"),
    ],
)
def test_a_phrase_turns_plural_at_its_head_and_loses_its_article(typed, wording):
    assert str(attribute(typed)) == wording


WORDS = """long black and or not no with on a the very tail legs spotted eats has is lives in Africa
fish colour part 4 can made of yes - like number than small-eared"""
phrases = st.lists(st.sampled_from(WORDS.split()), max_size=5).map(" ".join)


@given(phrases | st.text(max_size=20), phrases | st.text(max_size=10))
def test_any_attribute_gives_a_closed_description(value, relation):
    try:
        trait = attribute(value, relation)
    except KgzslError:
        assert not any(map(str.isalnum, value))
        return
    triples = trait.triples()
    described = {t.subject for t in triples if (t.predicate, t.object) == (RDF.type, KG.Attribute)}
    assert described == {trait.node, *(other.node for other in trait.implies)}
    assert all({*other.implies} <= {*trait.implies, trait.wording} for other in trait.implies)
    assert ox.Triple(trait.node, KG.verb, ox.Literal(trait.wording.verb)) in triples


def names(path):
    return [line.split()[1] for line in path.read_text().splitlines()]


def test_benchmark_attributes_stay_distinct(data):
    awa = names(data / "attributes/AWA2/predicates.txt")
    cub = names(data / "attributes/CUB/attributes.txt")
    assert len({benchmark(name).node for name in awa}) == 85
    assert len({benchmark(name).node for name in cub}) == 312


def test_loose_relations_do_not_change_an_awa_predicate(data):
    awa = names(data / "attributes/AWA2/predicates.txt")
    records = json.loads((data / "xzsl/AttributeGraph.json").read_text())["@graph"]
    loose = {"has", "is", "touch", "live_in", "has_color"}
    pairs = {(r["v"], r["a"]) for r in records if r["v"] in awa and r["a"] in loose}
    assert {value for value, _ in pairs} == {*awa}
    assert [pair for pair in pairs if benchmark(*pair) != benchmark(pair[0])] == []
