"""Vocabularies in RDF and OBO, as their makers publish them."""

import gzip
import subprocess
import sys
from itertools import permutations
from uuid import uuid4

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kgzsl
from kgzsl import KgzslError, KnowledgeStore, load_rdf
from kgzsl.sources.rdf import interpreting
from kgzsl.store import transaction, triple_set
from kgzsl.store.names import UnknownClassError
from tests.conftest import TURTLE_PREFIXES

PREFIXES = """@prefix obo: <http://purl.obolibrary.org/obo/> .
@prefix oio: <http://www.geneontology.org/formats/oboInOwl#> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
@prefix wdt: <http://www.wikidata.org/prop/direct/> .
@prefix wdno: <http://www.wikidata.org/prop/novalue/> .
@prefix schema: <http://schema.org/> .
"""
GLOSS = "A long root with orange skin."
CARROT = ("carrot", GLOSS, ["root"])
FORMS = {
    "obo": f""":r a owl:Class ; rdfs:label "root" .
        :c rdfs:subClassOf :r ; rdfs:label "carrot" ; oio:hasExactSynonym "daucus" ;
        obo:IAO_0000115 "{GLOSS}" ; rdfs:comment "A curator must check the wings."@en .""",
    "skos-xl": f""":r xl:prefLabel [ xl:literalForm "root"@en ] ; skos:narrower :c .
        :c xl:prefLabel :l1 ; xl:altLabel :l2 ; skos:definition :d ; skos:scopeNote "A note." .
        :l1 xl:literalForm "carrot"@en . :l2 xl:literalForm "daucus"@en .
        :d rdf:value "{GLOSS}"@en .""",
    "scope note": f""":r skos:prefLabel "root" . :c skos:broader :r ; skos:prefLabel "carrot" ;
        skos:altLabel "daucus" ; skos:scopeNote "{GLOSS}"@en ; skos:definition "Racine."@fr .""",
    "wikidata": f""":r rdfs:label "root"@mul, "Wurzel"@de ; a wdno:P279 .
        :c wdt:P171 :r ; rdfs:label "carrot"@en, "胡蘿蔔"@zh-classical ; wdt:P225 "daucus" ;
        schema:description "{GLOSS}"@en, "Gemüse"@de .
        wdno:P279 a owl:Class ;
          owl:complementOf [ owl:onProperty wdt:P279 ; owl:someValuesFrom owl:Thing ] .""",
    "schema.org": f""":r schema:name "root" . :c schema:parentTaxon :r ; schema:name "carrot" ;
        schema:alternateName "daucus" ; schema:description "{GLOSS}" .""",
    "subproperties": f""":called rdfs:subPropertyOf :named . :named rdfs:subPropertyOf rdfs:label .
        skos:altLabel rdfs:subPropertyOf rdfs:label . :under rdfs:subPropertyOf skos:broader .
        :r :called "root" .
        :c :under :r ; :called "carrot" ; skos:altLabel "daucus" ; rdfs:comment "{GLOSS}" .""",
}
OBO = f"""format-version: 1.2
ontology: veg

[Term]
id: V:1
name: root

[Term]
id: V:2
name: carrot
def: "{GLOSS}" [ISBN:1]
comment: A curator must check the wings.
synonym: "daucus" EXACT []
synonym: "vegetable" BROAD []
is_a: V:1 ! root
relationship: has_part V:3

[Term]
id: V:3
name: taproot

[Term]
id: V:4
name: carrot
is_obsolete: true

[Typedef]
id: has_part
name: has part
"""


def entry(store, name):
    node, classes = store.find(name).node, store.classes
    return (
        classes.label(node),
        classes.gloss(node),
        sorted(map(classes.label, classes.parents(node))),
    )


def labels(store, **options):
    return [row["label"] for row in store.query("classes", **options)]


def content(store):
    rows = store.query("SELECT * { ?s ?p ?o FILTER (!STRSTARTS(STR(?s), 'urn:kgzsl:graph')) }")
    return sorted(str(row) for row in rows if "_:" not in str(row))


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_classes(store, turtle, tmp_path, form):
    [report] = load_rdf(store, turtle(PREFIXES + FORMS[form]))
    assert (report.counts, report.unused) == ((2, 2, 1, 1), [])
    store.export(tmp_path / "all.trig")
    load_rdf(copy := KnowledgeStore(tmp_path / "copy"), tmp_path / "all.trig")
    for one in [store, copy]:
        assert entry(one, "daucus") == CARROT
        rows = [(row["label"], row["description"]) for row in one.query("classes")]
        assert sorted(rows, key=str) == [("carrot", GLOSS), ("root", None)]
        assert [row["label"] for row in one.query("ancestors")] == ["root"]
    mined = store.query("SELECT ?word { ?c kg:describedAs|kg:hasKeyword [ rdfs:label ?word ] }")
    assert "orange" in str(mined) and "wing" not in str(mined)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("veg.obo", OBO.encode()),
        ("veg.obo", OBO.replace("\n", "\r\n").encode("utf-8-sig")),
        ("veg.obo", OBO.strip().replace("\n", "\r").encode()),
        ("veg.obo.gz", gzip.compress(OBO.encode())),
        ("veg.txt", OBO.encode()),
        ("veg.obo", OBO.replace("name: root", "creation_date: May\nname: root\nodd: 1").encode()),
    ],
    ids=["plain", "windows", "unended", "gzipped", "misnamed", "lax"],
)
def test_obo(store, tmp_path, name, text):
    (tmp_path / name).write_bytes(text)
    [report] = load_rdf(store, tmp_path / name)
    assert (report.counts, report.unused) == ((3, 3, 1, 1), ["oboInOwl:hasBroadSynonym"])
    assert "Left out 1 obsolete term." in report.notes
    assert entry(store, "carrot") == entry(store, "daucus") == entry(store, "V:2") == CARROT
    assert store.find("carrot").iri == "http://purl.obolibrary.org/obo/V_2"
    assert [row["attribute"] for row in store.query("attributes")] == ["taproot"]


@pytest.mark.parametrize("synonym", ['exact_synonym: "daucus" []', 'synonym: "daucus" EXACT'])
def test_obo_with_instances_and_the_short_forms_of_older_versions(store, tmp_path, synonym):
    (tmp_path / "veg.obo").write_text(f"""format-version: 1.2
        [Term]\nid: V:1\nname: root
        [Term]\nid: V:2\nname: carrot\nis_a: V:1\ndef: "{GLOSS}"\n{synonym}
        synonym: "a \\"stick\\"" []
        [Instance]\nid: V:3\nname: my carrot\ninstance_of: V:2\nrelationship: beside V:4""")
    [report] = load_rdf(store, tmp_path / "veg.obo", text=False)
    assert (report.counts, entry(store, "daucus")) == ((2, 2, 1, 1), CARROT)
    assert store.query(f"""{PREFIXES.replace("@", "").replace(" .", "")} ASK {{
        obo:V_3 a obo:V_2 ; ?beside obo:V_4 . obo:V_2 oio:hasRelatedSynonym 'a "stick"' }}""")


def test_obsolete_terms_are_left_out_and_counted(store, turtle):
    text = """:plant rdfs:label "plant" . :fruit rdfs:label "fruit" ; rdfs:subClassOf :plant .
        :old rdfs:label "plum" ; rdfs:subClassOf :fruit ; owl:deprecated true .
        :plum rdfs:label "plum" ; rdfs:subClassOf :old ; owl:deprecated false .
        :gage a owl:DeprecatedClass ; rdfs:label "gage" ; rdfs:subClassOf :plum ."""
    [report] = load_rdf(store, turtle(text))
    assert (report.counts, report.notes) == ((3, 3, 0, 2), ["Left out 2 obsolete terms."])
    assert entry(store, "plum") == ("plum", "", ["fruit"])
    assert labels(store) == ["fruit", "plant", "plum"]
    assert not any(
        word in str(store.query(q)) for q in ["hierarchy", "ancestors"] for word in ["old", "gage"]
    )
    with pytest.raises(UnknownClassError):
        store.find("gage")
    load_rdf(store, turtle(text.replace("true", "false")))
    assert len(labels(store)) == 4


@pytest.fixture
def parts(turtle):
    texts = [
        ":2 skos:broader :1 . :3 skos:broader :1 . :4 skos:broader :1 . :1 a skos:Concept .",
        ":1 xl:prefLabel :l1 . :2 xl:prefLabel :l2 . :3 :term 'elm' . :4 owl:deprecated true .",
        ":l1 xl:literalForm 'tree'@en . :l2 xl:literalForm 'oak'@en . :term kg:readAs rdfs:label .",
    ]
    return [turtle(PREFIXES + text, f"part{n}.ttl") for n, text in enumerate(texts)]


@pytest.mark.parametrize("order", list(permutations(range(3))), ids=str)
def test_several_files_are_one_vocabulary_in_any_order(store, parts, tmp_path, order):
    for number in order:
        load_rdf(store, parts[number])
    load_rdf(together := KnowledgeStore(tmp_path / "together"), *parts)
    assert content(store) == content(together)
    assert labels(store) == ["elm", "oak", "tree"]
    assert "Both are trees" in kgzsl.explain(store, "oak", seen="elm")[0].text


def test_a_file_that_goes_takes_along_what_it_told_of_others(store, parts, turtle, tmp_path):
    load_rdf(store, *parts)
    kgzsl.remove(store, "part2.ttl")
    load_rdf(store, turtle(":a :b :c .", "part1.ttl"))
    load_rdf(fresh := KnowledgeStore(tmp_path / "fresh"), *parts[:2])
    assert content(store) == content(fresh)


def test_users_add_and_overrule_properties(store, turtle, cli):
    text = ':a :in :b ; :name "ash" ; :was :c ; schema:supersededBy :b . :b :name "tree" .'
    said = cli(store, "load", "rdf", turtle(PREFIXES + text))
    assert "0 classes" in said.stdout and "Found no classes" in said.stderr
    assert "<http://example.org/name>, <http://example.org/in>" in said.stdout
    own = """:in kg:readAs skos:broader . :name kg:readAs skos:prefLabel .
        schema:supersededBy kg:readAs rdfs:seeAlso ."""
    said = cli(store, "load", "rdf", turtle(PREFIXES + own, "own.ttl"))
    assert "Read graph.ttl again. It has 2 classes: 2 with a label" in said.stderr
    assert "Found no classes" not in said.stderr
    assert entry(store, "ash") == ("ash", "", ["tree"])
    kgzsl.remove(store, "own.ttl")
    assert labels(store) == []


def test_each_class_has_one_row_in_the_chosen_language(store, turtle, cli):
    text = """:a skos:prefLabel "owl"@en, "hibou"@fr ; rdfs:label "Owl"@en ; skos:broader :b ;
        skos:definition "A bird."@en, "Un oiseau."@fr-CA ; rdfs:comment "Check." .
        :b rdfs:label "animal", "Tier"@de ."""
    load_rdf(store, turtle(text), text=False)
    assert set(labels(store)) == {"animal", "owl"}
    assert set(labels(store, language="de")) == {"Tier", "owl"}
    rows = cli(store, "query", "classes", "--language", "fr", "--format", "csv").stdout
    assert "http://example.org/a,hibou,Un oiseau." in rows.splitlines()
    assert len(store.query("classes", **{"class": "hibou"})) == 1
    for query, language, cause in [
        ("classes", '"}', "no language tag"),
        ("runs", "fr", "no choice"),
    ]:
        with pytest.raises(KgzslError, match=cause):
            store.query(query, language=language)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", "name,parent\noak,tree\n", "kgzsl load taxonomy"),
        ("a.json", '[{"name": "oak"}]', "kgzsl load taxonomy"),
        ("a.owl", "<!DOCTYPE html>\n<html lang='en'></html>", "a web page"),
        ("a.owl", "Prefix(:=<urn:a#>)\nOntology(<urn:a>)", "functional"),
        ("a.obo", "[Term]\nid: V:1\ndef: unquoted\n", "Line 3 .* not valid OBO.*def: unquoted"),
        ("a.nt", "<urn:a b> <urn:b> <urn:c> .\n", "not valid N-Triples.*urn:a b"),
    ],
)
def test_a_refusal_names_the_cause(store, tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(KgzslError, match=cause):
        load_rdf(store, tmp_path / name)
    assert not store.exists


statements = st.lists(
    st.builds(
        lambda form, a, b: form.format(a, b),
        st.sampled_from(
            [
                ":c{} wdt:P279 :c{} .",
                ":c{} skos:narrower :c{} .",
                ":c{} xl:prefLabel :l{} .",
                ':l{} xl:literalForm "name {}" .',
                ':c{} schema:name "line\\r\\n{}" .',
                ":c{} owl:deprecated {} .",
            ]
        ),
        *[st.integers(0, 5)] * 2,
    ),
    min_size=4,
    max_size=20,
)


@settings(max_examples=8)
@given(statements, statements)
def test_a_reload_in_small_parts_gives_what_a_first_load_does(tmp_path_factory, before, after):
    def load(store, lines):
        (folder / "a.ttl").write_text(TURTLE_PREFIXES + PREFIXES + "\n".join(lines))
        return load_rdf(store, folder / "a.ttl", text=False)[0].counts, content(store)

    folder = tmp_path_factory.mktemp("parts")
    expected = load(KnowledgeStore(folder / "whole"), after)
    with pytest.MonkeyPatch.context() as patch:
        for module, name in [(interpreting, "_TRIPLES"), (interpreting, "_RESOURCES")]:
            patch.setattr(module, name, 2)
        patch.setattr(triple_set, "_FEW", 3)
        patch.setattr(transaction, "_PART", 12)
        load(store := KnowledgeStore(folder / "parts"), before)
        assert load(store, after) == expected


def test_load_taxonomy_takes_a_vocabulary_too(store, tmp_path):
    (tmp_path / "veg.obo").write_text(OBO)
    assert kgzsl.load_taxonomy(store, tmp_path / "veg.obo").counts == (3, 3, 1, 1)


def test_the_program_reads_descriptions_without_torch(store, turtle, tmp_path):
    script = "import atexit, sys; from kgzsl.__main__ import run; "
    script += "atexit.register(lambda: print(*{'torch', 'spacy'} & {*sys.modules})); run()"
    path = turtle(f':a a owl:Class ; rdfs:comment "A round fruit, number {uuid4().int}." .')
    command = [sys.executable, "-c", script, "--store", store.path, "load", "rdf", path]
    assert subprocess.check_output(command, text=True).splitlines()[-1] == "spacy"


GEMET = ["gemet-definitions-en.rdf", "gemet-backbone.rdf", "gemet-skoscore.rdf"]
ANTHER_WALL = "A microsporangium wall (PO:0025307) that is part of an anther (PO:0009066)."


@pytest.mark.parametrize(
    ("files", "counts", "obsolete", "name", "expected"),
    [
        (
            ["po.obo"],
            (1662, 1659, 1659, 1659),  # three parents lie in other ontologies
            134,
            "PO:0000002",
            ("anther wall", ANTHER_WALL, ["microsporangium wall"]),
        ),
        (
            ["po-Angiosperm.owl"],
            (72, 72, 72, 30),
            1,
            "plant proembryo stage",
            (
                "plant proembryo stage",
                "A plant embryo development",
                ["plant embryo development stage"],
            ),
        ),
        (
            GEMET,
            (5220, 5207, 4908, 5111),
            0,
            "abandoned vehicle",
            ("abandoned vehicle", "A vehicle that has been discarded", ["type of waste"]),
        ),
        (
            ["schemaorg-current-https.ttl"],
            (900, 899, 899, 892),  # rdfs:Class is a parent
            14,
            "bakery",
            ("Bakery", "A bakery.", ["FoodEstablishment"]),
        ),
    ],
    ids=["obo", "owl", "gemet", "schema.org"],
)
def test_published_vocabularies(store, data, files, counts, obsolete, name, expected):
    *_, report = load_rdf(store, *(data / "vocabularies" / file for file in files), text=False)
    assert (report.counts, len(labels(store))) == (counts, counts[0])
    assert len(store.query("store/obsolete")) == obsolete
    label, gloss, parents = entry(store, name)
    assert (label, gloss[: len(expected[1])], parents) == expected
