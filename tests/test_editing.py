"""An edit corrects any class, for every reader of the store, until it is undone."""

import json
import shutil

import numpy as np
import pytest

import kgzsl
from kgzsl import KgzslError, KnowledgeStore, Run
from kgzsl.store.facts import class_facts
from kgzsl.store.vocab import KG
from tests.conftest import SMALL, draw
from tests.reliability import orchard
from tests.reliability.test_backup import FORMAT_1

ZOO = """name,parent,description
equine,mammal,
zebra,equine,a horse with black stripes
horse,equine,
pony,horse,
okapi,mammal,a shy animal with a long tail
"""
TRAITS = "class,stripes,long legs,mane\nzebra,0.9,0.6,0.8\nhorse,0,0.9,0.9\nokapi,0.6,0.7,0.1\n"


@pytest.fixture
def zoo(store, tmp_path):
    (tmp_path / "zoo.csv").write_text(ZOO)
    kgzsl.load_taxonomy(store, tmp_path / "zoo.csv")
    return store


def merged(store):
    """The facts that a user's own query sees."""
    return {tuple(row.values()) for row in store.query("SELECT * { ?s ?p ?o }")}


def facts(store, name):
    classes, node = store.classes, store.find(name).node
    parents = sorted(map(classes.label, classes.parents(node)))
    return classes.label(node), parents, classes.gloss(node)


def values(store, name, link):
    query = f"SELECT ?class ?value {{ ?class {link} ?value }}"
    return sorted(row["value"] for row in store.query(query, **{"class": name}))


def strengths(store, name):
    rows = store.select("learn/attributes", **{"class": store.find(name).node})
    return {
        (store.classes.label(r["attribute"]), r["strength"] and float(r["strength"].value))
        for r in rows
    }


def test_an_edit_of_wordnet_reaches_queries_and_outlasts_a_reload(cats, cli):
    before, source = merged(cats), set(cats.triples(cats.graphs()[0]))
    said = cli(
        cats, "edit", "serval", "--name", "tierboskat", "--parent", "big cat",
        "--description", "a golden cat with huge ears",
    ).stdout  # fmt: skip
    assert "parents: big cat (was: wildcat)" in said
    assert source <= {triple for graph in cats.graphs() for triple in cats.triples(graph)}
    for _ in range(2):
        expected = ("tierboskat", ["big cat"], "a golden cat with huge ears")
        assert facts(cats, "tierboskat") == facts(cats, "serval") == expected
        assert values(cats, "serval", "skos:definition") == [expected[2]]
        assert "huge ears" in values(cats, "serval", "kg:describedAs/rdfs:label")
        assert "long legs" not in values(cats, "serval", "kg:describedAs/rdfs:label")
        above = {row["label"] for row in cats.query("ancestors", **{"class": "serval"})}
        assert "big cat" in above and "wildcat" not in above
        assert "slender long-legged" not in cats.query("classes").render("csv")
        kgzsl.load_wordnet(cats, root="feline")
    assert kgzsl.check(cats).violations == []
    cli(cats, "undo")
    assert {row for row in merged(cats) ^ before if "generatedAtTime" not in row[1]} == set()


def test_edits_are_listed_and_any_can_be_undone(zoo, cli):
    before = merged(zoo)
    kgzsl.edit(zoo, "okapi", description="brown")
    kgzsl.edit(zoo, "zebra", attributes="mane")
    kgzsl.edit(zoo, "okapi", description="")
    assert facts(zoo, "okapi")[2] == ""
    listed = json.loads(cli(zoo, "edits", "okapi", "--format", "json").stdout)
    assert [(edit["number"], edit["label"]) for edit in listed] == [(1, "okapi"), (3, "okapi")]
    assert listed[1]["changes"] == [{"kind": "description", "before": ["brown"], "after": []}]
    assert zoo.query(
        "ASK { GRAPH ?g { ?g kg:name 'edits' . ?e a kg:Edit; prov:generatedAtTime ?t }}"
    )
    assert "Undone: Edit 2 of zebra" in cli(zoo, "undo", 2).stdout
    assert "The edits are: 3, 1" in cli(zoo, "undo", 2, status=1).stderr
    assert kgzsl.undo(zoo).number == 3
    assert facts(zoo, "okapi")[2] == "brown"
    kgzsl.undo(zoo)
    assert merged(zoo) == before
    assert "no edit to undo" in cli(zoo, "undo", status=1).stderr


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("equine", {"parent": "pony"}, "its own ancestor"),
        ("horse", {"parent": "horse"}, "its own ancestor"),
        ("horse", {"name": "Zebra"}, "already names zebra"),
        ("horse", {"name": " "}, "cannot name"),
        ("horse", {"parent": "equine"}, "change nothing"),
        ("horse", {"attributes": "long legs", "lacks": "legs"}, "Leave one out"),
        ("hrose", {"description": "brown"}, "Did you mean horse"),
    ],
)
def test_a_refused_edit_changes_nothing(zoo, name, changes, message):
    before = zoo.generation
    with pytest.raises(KgzslError, match=message):
        kgzsl.edit(zoo, name, **changes)
    assert zoo.generation == before


def test_no_later_undo_or_load_makes_a_cycle(zoo, cli, tmp_path):
    kgzsl.edit(zoo, "pony", parent="equine")
    kgzsl.edit(zoo, "horse", parent="pony")
    assert "Edit 2 would now make horse its own ancestor" in cli(zoo, "undo", 1).stderr
    assert facts(zoo, "horse")[1] == ["equine"]
    for pony, horse in [("equine", "pony"), ("horse", "equine")]:
        (tmp_path / "zoo.csv").write_text(ZOO.replace("pony,horse", f"pony,{pony}"))
        kgzsl.load_taxonomy(zoo, tmp_path / "zoo.csv")
        assert facts(zoo, "horse")[1] == [horse]


def test_attributes_are_asserted_and_denied_over_any_source(zoo, tmp_path):
    (tmp_path / "traits.csv").write_text(TRAITS)
    kgzsl.load_attributes(zoo, tmp_path / "traits.csv")
    kgzsl.edit(zoo, "zebra", lacks=["stripes", "legs"])
    kgzsl.edit(zoo, "horse", attributes=["stripes", "no mane"])
    kgzsl.load_attributes(zoo, tmp_path / "traits.csv")
    assert values(zoo, "zebra", "(kg:hasAttribute|kg:describedAs)/rdfs:label") == ["mane"]
    assert strengths(zoo, "zebra") == {("mane", None), ("mane", 0.8), ("stripes", 0), ("legs", 0)}
    assert values(zoo, "horse", "kg:lacksAttribute/rdfs:label") == ["mane"]
    assert class_facts(zoo.classes, zoo.find("horse").node).attributes == ["stripes", "long legs"]
    assert ("stripes", 0) not in strengths(zoo, "horse")
    kgzsl.edit(zoo, "zebra", attributes="stripes")
    assert values(zoo, "zebra", "kg:lacksAttribute/rdfs:label") == ["legs"]
    assert kgzsl.check(zoo).violations == []


def test_an_edit_overrides_skos_and_reaches_equivalents(cats, turtle, tmp_path):
    kgzsl.load_rdf(cats, turtle(':pet skos:narrower :tom . :tom skos:prefLabel "tommy"@en .'))
    kgzsl.edit(cats, "tommy", name="Thomas", parent="feline")
    assert facts(cats, "Thomas") == ("Thomas", ["feline"], "")
    (tmp_path / "own.csv").write_text("name,parent,description,wnid\nleo,pet,old,n02129165\n")
    kgzsl.load_taxonomy(cats, tmp_path / "own.csv")
    kgzsl.edit(cats, "leo", description="tawny")
    assert not cats.query("ASK { ?class skos:definition 'old'@en }")


def test_an_edit_overrides_the_properties_of_a_published_vocabulary(store, turtle):
    obo, wdt = "http://purl.obolibrary.org/obo/", "http://www.wikidata.org/prop/direct/"
    text = f':pod <{wdt}P279> :leaf ; <{obo}IAO_0000115> "old" . :leaf <{wdt}P279> :organ .'
    kgzsl.load_rdf(store, turtle(text))
    kgzsl.edit(store, "pod", parent="organ", description="long and green")
    kgzsl.load_rdf(store, turtle(':pod rdfs:label "seed pod"@en .', "labels.ttl"))
    assert facts(store, "seed pod") == ("seed pod", ["organ"], "long and green")
    assert values(store, "seed pod", f"<{wdt}P279>|<{obo}IAO_0000115>") == []


def test_a_denial_takes_its_phrase_from_the_prompt_and_the_explanation(shapes):
    kgzsl.edit(shapes, "red circle", description="a red disc with white spots and a black rim")
    assert "white spots" in str(kgzsl.explain(shapes, "red circle"))
    kgzsl.edit(shapes, "red circle", lacks="spotted")
    assert "white spots" not in str(kgzsl.explain(shapes, "red circle"))
    assert [move.ref.label for move in kgzsl.diff(shapes).moved] == ["red circle"]
    assert "black rim" in class_facts(shapes.classes, shapes.find("red circle").node).looks


def test_a_notice_says_how_much_of_a_description_the_model_reads(shapes, cli):
    said = cli(shapes, "edit", "red circle", "--description", "a pink disc. It tastes sweet").stderr
    assert "what a photo can show: a pink disc" in said


def test_an_edit_lies_idle_while_its_class_or_parent_is_gone(zoo, tmp_path):
    kgzsl.add(zoo, "giraffid", parent="mammal")
    kgzsl.edit(zoo, "okapi", parent="giraffid", description="brown")
    kgzsl.remove(zoo, "giraffid")
    assert facts(zoo, "okapi") == ("okapi", ["mammal"], "brown")
    kgzsl.remove(zoo, "zoo.csv")
    assert not zoo.query("hierarchy")
    kgzsl.load_taxonomy(zoo, tmp_path / "zoo.csv")
    assert facts(zoo, "okapi")[2] == "brown"


def test_a_removed_class_leaves_its_children_to_its_parents(zoo, cli, tmp_path):
    before = merged(zoo)
    assert "Now under equine: pony" in cli(zoo, "remove", "horse").stderr
    kgzsl.remove(zoo, "equine")
    assert facts(zoo, "pony")[1] == facts(zoo, "zebra")[1] == ["mammal"]
    assert {row["label"] for row in zoo.query("classes")} == {"mammal", "zebra", "pony", "okapi"}
    assert kgzsl.edits(zoo, "horse")[0].changes[0].kind == "removed"
    with pytest.raises(KgzslError, match="Edit 1 removed horse"):
        kgzsl.add(zoo, "horse", parent="mammal")
    kgzsl.undo(zoo, 1)
    assert (facts(zoo, "pony")[1], facts(zoo, "horse")[1]) == (["horse"], ["mammal"])
    kgzsl.remove(zoo, "edits")
    assert merged(zoo) == before
    kgzsl.remove(zoo, "horse")
    (tmp_path / "zoo.csv").write_text(f"{ZOO}mustang,horse,\n")
    kgzsl.load_taxonomy(zoo, tmp_path / "zoo.csv")
    assert facts(zoo, "mustang")[1] == ["equine"]
    assert "No class is called 'horse'" in cli(zoo, "remove", "horse", status=1).stderr


def test_a_table_does_not_bring_a_removed_class_back(cats, tmp_path):
    (traits := tmp_path / "traits.csv").write_text("class,spots\nocelot,yes\nlion,no\n")
    (cubs := tmp_path / "cubs.csv").write_text("name,parent\nkit,ocelot\nwhelp,n02125494\n")
    for _ in range(2):
        kgzsl.load_attributes(cats, traits)
        kgzsl.load_taxonomy(cats, cubs)
        if not kgzsl.edits(cats):
            kgzsl.remove(cats, "ocelot")
        assert facts(cats, "kit")[1] == facts(cats, "whelp")[1] == ["wildcat"]
        with pytest.raises(KgzslError, match="An edit removed it"):
            cats.find("ocelot")
    kgzsl.undo(cats)
    assert facts(cats, "kit")[1] == ["ocelot"]
    assert "spots" in values(cats, "ocelot", "kg:hasAttribute/rdfs:label")


def test_an_added_class_takes_its_edits_with_it(zoo):
    before = merged(zoo)
    kgzsl.add(zoo, "zorse", parent="equine", description="brown")
    kgzsl.edit(zoo, "zorse", name="zebroid", description="tan")
    with pytest.raises(KgzslError, match="Edit the class instead"):
        kgzsl.add(zoo, "zorse", description="grey")
    kgzsl.remove(zoo, "zebroid")
    assert merged(zoo) == before


def test_edits_survive_export_and_import(zoo, tmp_path):
    theirs = zoo.copy_to(tmp_path / "theirs")
    kgzsl.edit(zoo, "okapi", description="brown", lacks="mane")
    kgzsl.remove(zoo, "horse")
    zoo.export(tmp_path / "all.trig")
    kgzsl.load_rdf(restored := KnowledgeStore(tmp_path / "restored"), tmp_path / "all.trig")
    assert merged(restored) == merged(zoo)
    zoo.export(tmp_path / "all.nt")
    assert '/core#definition> "brown"' in (text := (tmp_path / "all.nt").read_text())
    assert '/core#definition> "a shy' not in text
    kgzsl.undo(restored)
    assert facts(restored, "pony")[1] == ["horse"]

    kgzsl.edit(theirs, "zebra", description="striped")
    zoo.export(tmp_path / "edits.trig", ["edits"])
    kgzsl.load_rdf(theirs, tmp_path / "edits.trig", on_clash="keep-both")
    assert [edit.number for edit in kgzsl.edits(theirs)] == [1, 2, 3]
    kgzsl.undo(theirs)
    assert [facts(theirs, name)[2] for name in ["okapi", "zebra", "horse"]] == [
        "brown",
        "striped",
        "",
    ]


def assert_same_model(one, other):
    assert (one.seen, one.unseen, other.stale_sources()) == (other.seen, other.unseen, [])
    for name, array in one.arrays().items():
        np.testing.assert_allclose(other.arrays()[name], array, atol=1e-5, err_msg=name)


def test_the_run_follows_an_edit_and_its_undoing(shapes):
    def score():
        (prediction,) = kgzsl.predict(shapes, draw("green circle"), classes=["red square"])
        return prediction.guesses[0].score

    before, earlier = Run(shapes), score()
    kgzsl.edit(shapes, "red square", description="a plain green circle")
    assert Run(shapes).stale_sources() == []
    assert Run(shapes, "some").stale_sources() == ["edits"]
    assert score() > earlier + 1
    kgzsl.undo(shapes)
    assert_same_model(before, Run(shapes))
    assert Run(shapes, "some").stale_sources() == []


def test_a_new_description_of_a_synset_is_the_users_own_caption(cats):
    kgzsl.edit(cats, "serval", description="stands in the grass on the savanna")
    known = class_facts(cats.classes, cats.find("serval").node)
    assert (known.looks, known.is_caption) == ("stands in the grass on the savanna", True)


@pytest.mark.parametrize("name", ["red circle", "green circle"], ids=["seen", "unseen"])
def test_the_run_loses_a_removed_class_and_regains_it(shapes, name):
    before, node = Run(shapes, "some"), shapes.find(name).node
    kgzsl.remove(shapes, name, run="some")
    after = Run(shapes, "some")
    assert (after.classes.keys(), after.stale_sources()) == (before.classes.keys() - {node}, [])
    (prediction,) = kgzsl.predict(shapes, draw("blue square", 9), run="some")
    assert prediction.guesses[0].ref.label == "blue square"
    kgzsl.undo(shapes, run="some")
    assert_same_model(before, Run(shapes, "some"))


def test_a_kernel_run_of_listed_classes_follows_too(cats):
    before = kgzsl.train(cats, "kernel", unseen=["serval", "ocelot"])
    kgzsl.remove(cats, "ocelot")
    kgzsl.edit(cats, "serval", parent="lion", description="a tawny lion with a shaggy mane")
    assert Run(cats).unseen == [cats.find("serval").node]
    assert kgzsl.explain(cats, "serval")[0].imscs[0].ref.label == "lion"
    kgzsl.remove(cats, "lion")  # a seen class, which only training can do without
    assert Run(cats).stale_sources() == ["edits"]
    assert kgzsl.predict(cats, draw("red circle"), explain=True)[0].guesses
    kgzsl.undo(cats, 1), kgzsl.undo(cats, 2), kgzsl.undo(cats)
    assert_same_model(before, Run(cats))


def test_a_store_of_the_first_release_can_be_edited_and_compared(store, tmp_path, monkeypatch):
    old = KnowledgeStore(shutil.copytree(FORMAT_1 / "store", tmp_path / "old"))
    kgzsl.edit(old, "lime", description="green")
    assert facts(old, "lime") == ("lime", ["citrus"], "green")
    kgzsl.undo(old)
    old.export(tmp_path / "old.nq")  # which names the run's word vectors without their old path
    monkeypatch.chdir(orchard.plant(tmp_path))
    kgzsl.load_rdf(store, tmp_path / "old.nq")
    before = kgzsl.evaluate(store, FORMAT_1 / "test.npz").per_class
    kgzsl.edit(store, "lime", parent="pome")
    found = kgzsl.diff(store, images=FORMAT_1 / "test.npz")
    assert [(fact.before, fact.after) for fact in found.facts] == [(["citrus"], ["pome"])]
    assert {outcome.ref: outcome.before for outcome in found.outcomes} == before
    assert found.moved[0].ref.label == "lime"


def test_a_removed_class_takes_the_axioms_that_name_it(store, turtle, tmp_path):
    axioms = """:sepal a owl:Class . :petal a owl:Class .
        :calyx rdfs:subClassOf [ owl:onProperty :has ; owl:someValuesFrom :sepal ] .
        :tepal owl:equivalentClass [ owl:unionOf (:petal :sepal) ] .
        :corolla rdfs:subClassOf [ owl:onProperty :has ; owl:someValuesFrom :petal ] ."""
    kgzsl.load_rdf(store, turtle(axioms))
    count = "SELECT (COUNT(*) AS ?n) { ?s owl:onProperty|owl:equivalentClass|rdf:first ?o }"
    before = str(store.query(count))
    kgzsl.remove(store, "sepal")
    store.export(tmp_path / "merged.ttl")
    copy = kgzsl.KnowledgeStore(tmp_path / "copy")
    kgzsl.load_rdf(copy, tmp_path / "merged.ttl")
    assert copy.query("ASK { ?s owl:someValuesFrom <http://example.org/petal> }")
    assert not copy.query("ASK { ?s rdf:first ?o }")
    assert not copy.query("ASK { ?s owl:onProperty ?p MINUS { ?s owl:someValuesFrom ?o } }")
    assert str(store.query(count)) != before
    kgzsl.undo(store)
    assert str(store.query(count)) == before


def test_results_from_before_and_after_an_edit_stay_apart_in_one_graph(shapes):
    def results():
        prediction = kgzsl.predict(shapes, draw("red circle"), explain=True)
        return [*prediction.triples(), *kgzsl.explain(shapes, "red circle").triples()]

    before = results()
    assert {t for t in before if t.predicate == KG.text} <= set(results())
    kgzsl.edit(shapes, "red circle", description="a red disc with a thin edge")
    sentences = [t.subject for t in {*before, *results()} if t.predicate == KG.text]
    assert len(sentences) == len(set(sentences)) > 0


def test_add_does_not_claim_what_an_edit_would_hide(zoo):
    kgzsl.add(zoo, "zorse", parent="equine")
    kgzsl.edit(zoo, "zorse", lacks="stripes")
    generation = zoo.generation
    with pytest.raises(KgzslError, match="edit would override 'stripes'"):
        kgzsl.add(zoo, "zorse", attributes="stripes")
    assert zoo.generation == generation
    kgzsl.add(zoo, "zorse", attributes=["long mane", "no horns"])


def test_add_sends_a_loaded_class_to_edit(zoo):
    with pytest.raises(KgzslError, match=r"has pony .* already. Edit it"):
        kgzsl.add(zoo, "pony", description="a small horse")


def test_edits_are_shared_only_in_a_form_that_loads_as_edits(zoo, cli, tmp_path):
    kgzsl.edit(zoo, "pony", parent="equine")
    assert ".trig" in cli(zoo, "export", tmp_path / "e.ttl", "--graph", "edits", status=1).stderr
    cli(zoo, "export", tmp_path / "e.trig", "--graph", "edits")
    other = KnowledgeStore(tmp_path / "other")
    kgzsl.load_rdf(other, tmp_path / "e.trig")
    assert kgzsl.edits(other).render("json") == kgzsl.edits(zoo).render("json")


def test_a_notice_says_when_the_run_reads_no_such_fact(shapes, cli):
    kgzsl.train(shapes, backbone=SMALL, facts="name+parent")
    assert "trained without" in cli(shapes, "edit", "red circle", "--attribute", "a rim").stderr
