"""What a second load keeps of the first."""

import kgzsl
from kgzsl.sources.dbpedia import load_dbpedia
from tests.sources.dbpedia.helpers import linked

FACTS = """SELECT ?s ?p ?o { GRAPH <urn:kgzsl:graph:dbpedia> { ?s ?p ?o }
    FILTER (?s != <urn:kgzsl:graph:dbpedia>) }"""


def facts(store):
    return {(row["s"], row["p"], row["o"]) for row in store.query(FACTS)}


def test_links_and_excerpts_outside_the_root_stay(cats, endpoint):
    load_dbpedia(cats, endpoint)
    before = facts(cats)
    for root in ("zebra", "cats"):
        assert "1 kept from an earlier load" in str(load_dbpedia(cats, endpoint, root=root))
        assert facts(cats) == before


def test_the_excerpt_of_a_stated_link_outside_the_root_stays(cats, turtle, endpoint):
    kgzsl.load_rdf(cats, turtle(":Fiddle a owl:Class ; owl:sameAs dbr:Violin .", "fiddle.ttl"))
    load_dbpedia(cats, endpoint)
    load_dbpedia(cats, endpoint, root="cats")
    assert cats.query("ASK { dbr:Violin rdfs:comment ?text }")


def test_a_kept_link_still_has_rivals_and_its_loss_is_told(cats, turtle, endpoint):
    load_dbpedia(cats, endpoint)
    namesake = ':Zebra2 rdfs:label "Zebra" ; rdfs:subClassOf :Cats .'
    kgzsl.load_rdf(cats, turtle(namesake, "more.ttl"))
    report = load_dbpedia(cats, endpoint, root="cats")
    assert linked(cats) == {"Serval": "Serval"}
    assert "Earlier links dropped or replaced: Zebra" in str(report)


def test_your_link_takes_the_entity_of_a_kept_one(cats, endpoint, tmp_path):
    load_dbpedia(cats, endpoint)
    (tmp_path / "links.csv").write_text("class,entity\njaguar,Zebra\n")
    load_dbpedia(cats, endpoint, links=tmp_path / "links.csv", root="cats")
    assert linked(cats) == {"Serval": "Serval", "Jaguar": "Zebra"}


def test_the_place_of_the_links_file_is_not_stored(cats, endpoint, tmp_path):
    (folder := tmp_path / "private").mkdir()
    (folder / "links.csv").write_text("class,entity\njaguar,Kite\n")
    report = load_dbpedia(cats, endpoint, links=folder / "links.csv")
    stored = cats.query("SELECT * { GRAPH ?g { ?s ?p ?o } FILTER CONTAINS(STR(?g), 'dbpedia') }")
    text = f"{list(stored)} {report}"
    assert "Kite" in text
    assert "private" not in text
    assert tmp_path.name not in text
