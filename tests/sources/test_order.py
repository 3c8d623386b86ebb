"""Tables find their classes, whichever is loaded first."""

import json
from itertools import permutations
from types import SimpleNamespace

import pytest

import kgzsl
from kgzsl import KnowledgeStore
from kgzsl.sources import rematching
from kgzsl.sources.mentions import new_class
from kgzsl.store.facts import class_facts
from kgzsl.store.vocab import PROV, mint
from kgzsl.web.citations import Citations
from tests.sources.test_attributes import has, strengths
from tests.sources.test_identity import (
    LOOK_ALIKES,
    labels,
    parents,
    save_as_version_0_1,
    table,
    write,
)


def content(store):
    triples = ((graph, triple) for graph in store.graphs() for triple in store.triples(graph))
    return {(graph, t) for graph, t in triples if t.predicate != PROV.generatedAtTime}


def load_cats(store):
    kgzsl.load_wordnet(store, "feline", text=False)


@pytest.fixture
def traits(tmp_path):
    def load(store, *rows, header="class,attribute", name="traits.csv", **options):
        path = write(tmp_path / name, "\n".join([header, *rows]))
        return kgzsl.load_attributes(store, path, **options)

    return load


def test_every_order_gives_the_same_store(tmp_path, traits, turtle):
    choices = write(tmp_path / "choices.csv", "name,wnid\nspotty,n02126139\nocelot,-\n")
    rows = ["Lions,0.9,no", "puma,0.2,yes", "cougar,0.7,no", "panther,0,no", "Moggy,1,yes"]
    rows += ["spotty,0,yes", "ocelot,0,yes", "toy,0.1,no", "robot cat,0,no", "n02129604,0,yes"]
    hybrids = table(tmp_path / "hybrids.csv", "moggy,big cats", "plush,Robot Cat", "doll,toy")
    robots = turtle(':r a owl:Class ; rdfs:label "robot cat" .')
    loads = [
        load_cats,
        lambda store: traits(store, *rows, header="class,mane,shy", labels=choices),
        lambda store: kgzsl.load_taxonomy(store, hybrids),
        lambda store: kgzsl.load_rdf(store, robots),
    ]
    stores = []
    for number, order in enumerate(list(permutations(loads))[::3]):
        stores.append(store := KnowledgeStore(tmp_path / f"store{number}"))
        for load in order:
            load(store)
        assert content(store) == content(stores[0])
    assert (parents(store, "moggy"), has(store, "lion")) == ({"big cat"}, {"mane"})
    assert store.classes.parents(store.find("plush").node).keys() == {store.find("robot cat").node}


def test_names_that_shared_a_class_part_with_their_own_attributes(store, traits, tmp_path):
    traits(store, "puma,0.2", "cougar,0.7", header="class,mane")
    load_cats(store)
    assert strengths(store, "puma") == {"mane": 0.7}
    kgzsl.load_taxonomy(store, table(tmp_path / "brands.csv", "puma,shoe"))
    assert strengths(store, "urn:kgzsl:class:puma") == {"mane": 0.2}
    assert strengths(store, "cougar") == {"mane": 0.7}


def test_a_parent_may_come_from_a_later_table_and_leave_with_it(store, tmp_path):
    kgzsl.load_taxonomy(store, table(tmp_path / "a.csv", "jigsaw,Saws"))
    kgzsl.load_taxonomy(store, table(tmp_path / "b.csv", "saw,tool"))
    assert (labels(store), parents(store, "jigsaw")) == ({"jigsaw", "saw", "tool"}, {"saw"})
    kgzsl.load_taxonomy(store, table(tmp_path / "b.csv", "axe,tool"))
    assert labels(store) == {"jigsaw", "Saws", "axe", "tool"}


def test_a_parent_may_be_a_wordnet_id_that_is_loaded_later(store, tmp_path):
    kgzsl.load_taxonomy(store, table(tmp_path / "a.csv", "moggy,n02127808"))
    load_cats(store)
    assert parents(store, "moggy") == {"big cat"}


def test_a_parent_that_becomes_ambiguous_stays(store, tmp_path, caplog):
    kgzsl.load_taxonomy(store, table(tmp_path / "a.csv", "cub,panther"))
    load_cats(store)
    assert [n.value for n in store.classes.parents(store.find("cub").node)] == [
        "urn:kgzsl:class:panther"
    ]
    assert "A parent in a.csv stays a top class" in caplog.text


def test_attributes_stay_when_a_later_load_brings_a_namesake(store, traits, turtle):
    kgzsl.load_rdf(store, turtle(':a a owl:Class ; rdfs:label "kite" .', "a.ttl"))
    traits(store, "kite,red")
    kgzsl.load_rdf(store, turtle(':b a owl:Class ; rdfs:label "kite" .', "b.ttl"))
    assert has(store, "http://example.org/a") == {"red"}


def test_an_added_class_follows_its_parent(store, tmp_path):
    kgzsl.load_taxonomy(store, table(tmp_path / "a.csv", "moggy,big cat"))
    kgzsl.add(store, "tabbard", parent="big cat")
    load_cats(store)
    assert store.classes.parents(store.find("tabbard").node).keys() == {store.find("big cat").node}
    assert len(store.classes.senses("bigcat")) == 1


def test_edits_to_an_export_survive_a_move(store, traits, tmp_path):
    traits(store, "lion,red", "tiger,black")
    store.export(path := tmp_path / "all.nq")
    lines = path.read_text().splitlines(keepends=True)
    kept = (line for line in lines if not ("class:tiger>" in line and "hasAttribute" in line))
    path.write_text("".join(kept))
    kgzsl.load_rdf(store, path)
    load_cats(store)
    assert (has(store, "n02129165"), has(store, "n02129604")) == ({"red"}, set())


def test_a_load_and_its_moves_are_one_write(store, traits, monkeypatch):
    traits(store, "lion,red")
    before = content(store)
    monkeypatch.setattr(rematching, "_follow", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        load_cats(store)
    assert content(store) == before


@pytest.mark.parametrize("names", [*LOOK_ALIKES, ["1.gear", "2.gear"], ["x+y", "x y"]])
@pytest.mark.parametrize("is_known", [False, True])
def test_look_alikes_keep_their_own_attributes(store, traits, tmp_path, names, is_known):
    if is_known:
        kgzsl.load_taxonomy(store, table(tmp_path / "a.csv", f"{names[0]},"))
    colours = dict(zip(names, ["red", "blue", "green"], strict=False))
    traits(store, *map(",".join, colours.items()))
    assert labels(store) == set(names)
    assert all(has(store, name) == {colour} for name, colour in colours.items())


def test_a_number_is_part_of_a_users_name(store, traits, tmp_path):
    kgzsl.load_taxonomy(store, table(tmp_path / "a.csv", "iron,"))
    traits(store, "7 iron,long", "9 iron,short")
    assert (has(store, "iron"), has(store, "7 iron")) == (set(), {"long"})


def test_a_benchmarks_numbering_is_not(store, tmp_path):
    record = {"c": {"id": "017", "name": "Snow_Leopard"}, "a": "has", "v": "spots"}
    kgzsl.load_attributes(store, write(tmp_path / "g.json", json.dumps({"@graph": [record]})))
    load_cats(store)
    assert store.find("017.Snow_Leopard").id == "n02128757"
    assert has(store, "snow leopard") == {"spots"}


def test_a_name_without_its_bracket_makes_no_twin(store, traits, tmp_path):
    rows = ["bass (fish),", "crane (bird),", "crane (machine),"]
    kgzsl.load_taxonomy(store, table(tmp_path / "a.csv", *rows))
    assert "Ambiguous names" in str(traits(store, "bass,green", "crane,tall"))
    assert has(store, "bass (fish)") == {"green"}


def test_an_attribute_file_is_known_after_it_alone_moves(cats, traits, tmp_path):
    traits(cats, "lion,red", "tiger,red", name="old/t.csv")
    (tmp_path / "old").rename(tmp_path / "new")
    traits(cats, "lion,brown", "tiger,red", name="new/t.csv")
    assert has(cats, "lion") == {"brown"}


def test_prompts_leave_out_denials_and_what_is_denied(store, traits):
    rows = ["no stripes", "not furry", "without horns", "long tail", "Spots", "non-slip soles"]
    traits(store, *(f"imp,{row}" for row in rows))
    traits(store, "imp,no,no", header="class,spots,tail", name="more.csv")
    assert class_facts(store.classes, store.find("imp").node).attributes == ["non-slip soles"]


def test_a_source_of_version_0_1_stays_as_it_is_and_is_cited_without_its_path(store, tmp_path):
    triples = new_class(lion := mint("class", "lion"), "lion")
    save_as_version_0_1(store, "attributes", tmp_path / "t.csv", triples)
    load_cats(store)
    assert lion in store.classes
    citations = Citations(store)
    citations.sentence(SimpleNamespace(kind="", text="", triples=triples))
    [(name, iri)] = citations.tables()["sources"]
    assert name == "t.csv" and tmp_path.name not in iri


def test_a_table_and_its_kept_export_each_have_their_own_strengths(store, traits, tmp_path):
    traits(store, "imp,0.2", header="class,mane")
    store.export(tmp_path / "old.trig")
    traits(store, "imp,0.9", header="class,mane")
    kgzsl.load_rdf(store, tmp_path / "old.trig", on_clash="keep-both")
    rows = store.query("SELECT ?annotation ?s { ?annotation kg:strength ?s }")
    assert sorted({row["annotation"]: row["s"] for row in rows}.values()) == [0.2, 0.9]


@pytest.mark.parametrize("answers", ["on off", "with without", "enabled disabled"])
def test_pairs_of_words_are_a_yes_and_a_no(store, traits, answers):
    yes, no = answers.split()
    traits(store, f"imp,{yes}", f"elf,{no}", header="class,stripes")
    assert (has(store, "imp"), has(store, "elf")) == ({"stripes"}, set())


def test_a_class_may_be_called_total(store, traits):
    traits(store, "Shell,yellow", "Total,red")
    assert has(store, "Total") == {"red"}


def test_spellings_that_are_one_class_are_named(store, traits, tmp_path):
    assert "merged: mW = MW" in str(traits(store, "mW,small", "MW,large"))
    report = kgzsl.load_taxonomy(store, table(tmp_path / "a.csv", "mW,unit", "MW,unit"))
    assert "one class: mW = MW" in str(report)


def test_matching_again_after_a_removal_undoes_the_load(store, traits, tmp_path):
    traits(store, "lion,0.9", "puma,0.2", "cougar,0", header="class,mane")
    kgzsl.load_taxonomy(store, table(tmp_path / "a.csv", "moggy,big cat"))
    before = content(store)
    load_cats(store)
    with store.staged() as draft:
        draft.remove("wordnet")
        rematching.rematch(draft)
    assert content(store) == before
