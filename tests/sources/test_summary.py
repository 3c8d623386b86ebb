"""Every kind of load counts its classes."""

import kgzsl


def test_wordnet(store):
    report = kgzsl.load_wordnet(store, "lynx.n.02", text=False)
    assert "6 classes: 6 with a label, 6 with a description, 5 with a parent" in str(report)


def test_attributes_count_the_classes_that_they_make(store, turtle, tmp_path):
    kgzsl.load_rdf(store, turtle(":Nut rdfs:subClassOf :Fastener ."), text=False)
    (tmp_path / "parts.csv").write_text("class,attribute\nnut,hexagonal\nbolt,threaded\n")
    report = kgzsl.load_attributes(store, tmp_path / "parts.csv")
    assert "Made 1 class: 1 with a label, 0 with a description, 0 with a parent" in report.notes


def test_a_warning_names_what_no_class_has(store, turtle, caplog):
    kgzsl.load_rdf(store, turtle(":a rdfs:subClassOf :b ."), text=False)
    assert "No class of graph.ttl has a label or a description." in caplog.text
