"""Classes and sources keep their identity through look-alike names, reloads and moves."""

import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyoxigraph import NamedNode, Triple

import kgzsl
from kgzsl import KgzslError, KnowledgeStore
from kgzsl.sources.known import added_class
from kgzsl.sources.mentions import new_class
from kgzsl.sources.source import Source, save
from kgzsl.store.keys import identity_key
from kgzsl.store.transaction import provenance
from kgzsl.store.vocab import KG, PROV, mint
from tests.store.test_keys import words

LOOK_ALIKES = [
    ["Pixel 9", "Pixel 9+"],
    ["M2.5 nut", "M25 nut"],
    ["F", "F#", "F*"],
    ["B", "B-", "B+"],
    ["Säge", "Sage"],
    ["बिल्ला", "बिल्ली"],
    ["たこ", "たご"],
]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def table(path, *rows):
    return write(path, "\n".join(["name,parent", *rows]))


def labels(store):
    return {row["label"] for row in store.query("classes")}


def parents(store, name):
    return set(map(store.classes.label, store.classes.parents(store.find(name).node)))


def everything(store):
    return str(store.query("SELECT * { GRAPH ?g { ?s ?p ?o } }").rows)


def save_as_version_0_1(store, kind, path, triples):
    graph = mint("graph", kind, *path.parts[1:])
    save(store, Source(path.name, graph, triples, [NamedNode(path.as_uri())]))
    with store.write() as transaction:
        transaction.replace(run := mint("run", "r"), provenance(run, KG.Run, "r", [graph]))


@pytest.mark.parametrize("names", LOOK_ALIKES)
def test_look_alikes_are_classes_of_their_own(store, tmp_path, names):
    kgzsl.load_taxonomy(store, table(tmp_path / "a.csv", *(f"{name},thing" for name in names)))
    assert [store.find(name).label for name in names] == names
    assert len({added_class(store, name)[1] for name in names}) == len(names)


@pytest.mark.parametrize("names", LOOK_ALIKES)
def test_a_look_alike_is_not_found_but_suggested(store, tmp_path, names):
    kgzsl.load_taxonomy(store, table(tmp_path / "a.csv", f"{names[1]},thing"))
    with pytest.raises(KgzslError, match=r"No class is called.*Did you mean"):
        store.find(names[0])


def test_adding_a_look_alike_replaces_nothing(store, tmp_path):
    kgzsl.load_taxonomy(store, table(tmp_path / "a.csv", "phone,"))
    for name in LOOK_ALIKES[0]:
        kgzsl.add(store, name, parent="phone")
    assert labels(store) == {"phone", *LOOK_ALIKES[0]}


@settings(max_examples=8)
@given(st.lists(words, min_size=6, max_size=12, unique_by=identity_key))
def test_every_name_of_a_table_finds_its_own_class(tmp_path_factory, names):
    folder = tmp_path_factory.mktemp("names")
    store = KnowledgeStore(folder / "store")
    names += [f"{name}+" for name in names]
    kgzsl.load_taxonomy(store, table(folder / "a.csv", *(f"{name},thing" for name in names)))
    assert [identity_key(store.find(name).label) for name in names] == [*map(identity_key, names)]


def test_a_parent_is_not_taken_for_a_look_alike_row(store, tmp_path):
    kgzsl.load_taxonomy(store, table(tmp_path / "a.csv", "Säge,tool"))
    kgzsl.load_taxonomy(store, table(tmp_path / "b.csv", "Pixel 9+,Pixel 9", "a,Sage", "b,Säge"))
    assert [parents(store, name) for name in ["Pixel 9+", "a", "b"]] == [
        {"Pixel 9"},
        {"Sage"},
        {"Säge"},
    ]


def test_a_parent_that_look_up_forgave_is_named(store, tmp_path):
    kgzsl.load_taxonomy(store, table(tmp_path / "a.csv", "Säge,tool"))
    report = kgzsl.load_taxonomy(store, table(tmp_path / "b.csv", "jigsaw,Sage", "axe,Tool"))
    assert "Took the parents Sage as Säge." in str(report)


def test_a_row_may_start_with_a_number_sign(store, tmp_path):
    kgzsl.load_taxonomy(store, table(tmp_path / "a.csv", "# 10 envelope,envelope"))
    assert parents(store, "#10 envelope") == {"envelope"}


def test_namesakes_get_a_notice_and_can_be_kept_apart(store, tmp_path):
    def load(name, *rows):
        return str(kgzsl.load_taxonomy(store, table(tmp_path / name, *rows)))

    assert "crane (under bird and machine)" in load("a.csv", "crane,bird", "crane,machine")
    assert "several parents" not in load("a.csv", "crane,bird")
    assert "crane (under bird and machine)" in load("b.csv", "crane,machine")
    load("a.csv", "crane (bird),bird")
    load("b.csv", "crane (machine),machine")
    assert parents(store, "crane (bird)") == {"bird"}
    with pytest.raises(KgzslError, match=r"(?s)ambiguous.*crane \(bird\).*crane \(machine\)"):
        store.find("crane")


def test_an_iri_of_version_0_1_keeps_its_meaning(store, tmp_path):
    old = mint("class", "pixel9")
    save_as_version_0_1(store, "taxonomy", tmp_path / "a.csv", new_class(old, "Pixel 9+"))
    assert added_class(store, "pixel 9+") == (old, mint("graph", "added", "pixel9"))
    plain = added_class(store, "Pixel 9")[0]
    for _ in range(2):
        kgzsl.load_taxonomy(store, table(tmp_path / "a.csv", "Pixel 9,", "Pixel 9+,"))
        assert (store.find("Pixel 9+").node, store.find("Pixel 9").node) == (old, plain)
    assert plain != old


LOADERS = {
    "c.csv": (kgzsl.load_taxonomy, "name,parent\n", "{},\n"),
    "c.ttl": (kgzsl.load_rdf, "", "<#{0}> a <{owl}Class> ; <{rdfs}label> '{0}' .\n"),
    "c.trig": (kgzsl.load_rdf, "", "<urn:g> {{ <#{0}> a <{owl}Class> ; <{rdfs}label> '{0}' }}\n"),
    "c.tsv": (kgzsl.load_attributes, "class\tattribute\n", "{}\tred\n"),
}


def load(store, path, *names):
    loader, header, row = LOADERS[path.name]
    rows = (row.format(name, **kgzsl.store.vocab.PREFIXES) for name in names)
    loader(store, write(path, header + "".join(rows)))


@pytest.mark.parametrize("file", LOADERS)
@pytest.mark.parametrize("place", ["{}/store", "elsewhere/store"])
def test_a_source_is_known_after_its_project_moves(tmp_path, file, place, caplog):
    store = KnowledgeStore(tmp_path / place.format("old"))
    load(store, tmp_path / "old/a" / file, "oak", "elm")
    load(store, tmp_path / "old/b" / file, "fir", "yew")
    oak = store.find("oak")
    (tmp_path / "old").rename(tmp_path / "new")
    store = KnowledgeStore(tmp_path / place.format("new"))
    load(store, tmp_path / "new/a" / file, "oak", "ash")
    assert (labels(store), store.find("oak")) == ({"oak", "ash", "fir", "yew"}, oak)
    assert "no longer has these classes: elm" in caplog.text
    load(store, tmp_path / "new/c" / file, "fir", "yew", "box")
    load(store, tmp_path / "old/a" / file, "lime")
    assert len(store.info()) == 4
    assert tmp_path.name not in everything(store)


def test_a_copy_or_another_file_of_the_name_stays_apart(store, tmp_path, caplog):
    load(store, tmp_path / "a/c.csv", "oak", "elm")
    load(store, tmp_path / "b/c.csv", "oak", "elm", "ash")
    shutil.rmtree(tmp_path / "a")
    load(store, tmp_path / "c/c.csv", "saw", "axe")
    assert len(store.info()) == 3
    assert "Another file called c.csv" in caplog.text


def test_a_source_of_version_0_1_is_known_after_a_move_and_loses_its_path(tmp_path):
    store = KnowledgeStore(tmp_path / "old/store")
    triples = new_class(mint("class", "elm"), "elm")
    save_as_version_0_1(store, "taxonomy", tmp_path / "old/c.csv", triples)
    store.export(export := tmp_path / "all.trig")
    assert tmp_path.name not in export.read_text()
    (tmp_path / "old").rename(tmp_path / "new")
    store = KnowledgeStore(tmp_path / "new/store")
    load(store, tmp_path / "new/c.csv", "oak")
    source = next(NamedNode(graph.iri) for graph in store.info() if graph.kind == "source")
    assert labels(store) == {"oak"}
    assert Triple(mint("run", "r"), PROV.wasDerivedFrom, source) in store
    assert tmp_path.name not in everything(store)


def test_relative_iris_of_version_0_1_stay(store, tmp_path):
    oak = NamedNode(f"{(tmp_path / 'c.ttl').as_uri()}#oak")
    save_as_version_0_1(store, "rdf", tmp_path / "c.ttl", new_class(oak, "oak"))
    for _ in range(2):
        load(store, tmp_path / "c.ttl", "oak")
        assert store.find("oak").node == oak
