import pytest

from kgzsl import KgzslError
from kgzsl.sources.attributes import load_attributes
from kgzsl.sources.taxonomy import load_taxonomy

TOOLS = """Name;Parent;Description;Synonyms
claw hammer;hammer;a hammer that pulls nails;nail hammer, carpenter's hammer
hammer;tool;;
claw hammer;lever;;
lever;Tool;;
"""


@pytest.fixture
def table(tmp_path):
    def write(text, name="classes.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


def parents(store, name):
    return {store.classes.label(node) for node in store.classes.parents(store.find(name).node)}


def test_a_taxonomy_needs_no_wordnet(store, table, cli):
    assert "new top classes: tool" in cli(store, "load", "taxonomy", table(TOOLS)).output
    claw = store.find("nail hammer")
    assert claw.iri == "urn:kgzsl:class:clawhammer"
    assert store.classes.gloss(claw.node) == "a hammer that pulls nails"
    assert parents(store, "claw hammer") == {"hammer", "lever"}
    assert parents(store, "lever") == {"tool"}


def test_loading_again_keeps_top_classes_and_drops_removed_rows(store, table):
    load_taxonomy(store, table(TOOLS))
    load_taxonomy(store, table("name,parent\nsaw,tool\n"))
    assert {row["label"] for row in store.query("classes")} == {"saw", "tool"}


def test_attributes_meet_the_taxonomy_in_either_order(store, table):
    load_attributes(store, table("class,attribute\nClaw_Hammer,heavy\n", "traits.csv"))
    load_taxonomy(store, table(TOOLS))
    rows = store.query("attributes", **{"class": "claw hammer"})
    assert [row["attribute"] for row in rows] == ["heavy"]


def test_parents_and_ids_tie_it_to_wordnet(animals, table):
    text = "name,parent,wnid\nzorse,equine,\nquokka,n01877134,\nstripy,,n02391049\nserval,,\n"
    report = load_taxonomy(animals, table(text))
    assert parents(animals, "zorse") == {"equine"}
    assert parents(animals, "quokka") == {"kangaroo"}
    assert animals.find("stripy").id == "n02391049"
    assert "other classes of these names: serval." in str(report)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("a,b\nb,c\nc,a", "its own ancestor"),
        ("a,b,one\na,c,two", "differ in their description"),
        (",b", "has no name"),
        ("a,b,,zebra", "not a WordNet id"),
        ("a,n04356056", "not in the store"),
        ("yakow,ox", "ambiguous"),
        ("", "no rows"),
    ],
)
def test_bad_tables_change_nothing(animals, table, rows, cause):
    before = animals.info()
    with pytest.raises(KgzslError, match=cause):
        load_taxonomy(animals, table(f"name,parent,description,wnid\n{rows}\n"))
    assert animals.info() == before
