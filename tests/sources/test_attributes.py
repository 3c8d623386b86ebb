import json
import shutil
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook
from scipy.io import savemat

from kgzsl import KgzslError
from kgzsl.sources.attributes import download, load_attributes
from kgzsl.sources.attributes.table import read_table
from kgzsl.sources.xlsa import read_splits
from kgzsl.store.vocab import wordnet_node

STRENGTHS = (
    """SELECT * { ?class kg:annotation [ kg:attribute/rdfs:label ?name ; kg:strength ?s ] }"""
)


def has(store, name):
    return {row["attribute"] for row in store.query("attributes", **{"class": name})}


def strengths(store, name):
    return {r["name"]: pytest.approx(r["s"]) for r in store.query(STRENGTHS, **{"class": name})}


@pytest.fixture
def file(tmp_path):
    def write(text, name="traits.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def awa(tmp_path):
    """A small data set in both of AwA's forms, which order the classes differently."""
    folder = tmp_path / "awa"
    folder.mkdir()
    (folder / "classes.txt").write_text("   1\tzebra\n   2\tkiller+whale\n")
    (folder / "predicates.txt").write_text("   1\tblack\n   2\tstripes\n   3\tflippers\n")
    (folder / "predicate-matrix-continuous.txt").write_text("30.0 90.0 -1.00\n80.0 0.0 60.0\n")
    (folder / "predicate-matrix-binary.txt").write_text("1 1 0\n1 0 1\n")
    matrix = np.array([[80.0, 0, 60], [30, 90, -1]]).T
    names = np.array([["killer+whale"], ["zebra"]], dtype=object)
    content = {"allclasses_names": names, "original_att": matrix, "val_loc": [[1], [4]]}
    savemat(folder / "att_splits.mat", content)
    return folder


@pytest.mark.parametrize(
    "text",
    [
        "class,attribute\nzebra,stripes\nzebra,black\nfox,red\n",
        'Species,Traits\nzebra,"stripes, black"\nfox,colour=red\n',
        "class,attribute,value\nzebra,stripes,yes\nzebra,colour,black\nfox,red,x\nfox,stripes,no\n",
        "class,relation,value\nzebra,has,stripes\nzebra,has_color,black\nfox,is,red\n",
        "class;attribute;strength\nzebra;stripes;0,9\nzebra;black;0,5\nfox;red;1\nfox;black;0,1\n",
        "Survey\n\nid,name,stripes,colour\n1,zebra,x,black\n2,fox,,red\n",
        ",stripes,black,red\nzebra,95,60,3\nfox,0,12,80\nTotal,95,72,83\n",
        "class,stripes,black (1-5),red (out of 5)\nzebra,1,4,1\nfox,0,2,5\n",
        "attribute,zebra,fox\nstripes,yes,no\nblack,60%,4%\nred,0%,80%\n",
    ],
)
def test_long_and_wide_tables_agree(store, file, text):
    load_attributes(store, file(text))
    assert (has(store, "zebra"), has(store, "fox")) == ({"stripes", "black"}, {"red"})
    assert len(store.query("classes")) == 2


def test_a_workbook_keeps_its_strengths(store, tmp_path, cli):
    book = Workbook()
    for row in [
        ["class", "stripes", "long legs", "fast"],
        ["zebra", 0.9, 0.3, True],
        ["fox", None],
    ]:
        book.active.append(row)
    book.save(tmp_path / "traits.xlsx")
    result = cli(store, "load", "attributes", tmp_path / "traits.xlsx", "--threshold", "0.25")
    assert strengths(store, "zebra") == {"stripes": 0.9, "long legs": 0.3, "fast": 1}
    assert has(store, "zebra") == {"stripes", "long legs", "fast"}
    assert "Dropped 3 empty values" in result.output


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("t.csv", "zebra,stripes\nfox,red\n", "no header row"),
        ("t.csv", "class,furry\nzebra,350\n", "--scale"),
        ("t.csv", "class,stripes\nzebra,0.9\nfox,O.1\n", "has numbers, but 'O.1' for fox"),
        ("t.csv", "class,attribute,strength\nfox,red,0.2\nfox,red,0.9\n", "two different values"),
        ("t.csv", "class,attribute,strength\nfox,red,high\n", "Write a number"),
        ("t.csv", "class,attribute\nfox,red\n,fast\n", "has no class"),
        ("t.csv", "class,attribute\n", "holds no attributes"),
        ("t.json", '{"@graph": [', "not valid JSON"),
        ("t.json", '{"@graph": [{"@id": "x"}]}', "Record 1"),
        ("t.mat", "text", "as a MATLAB file"),
        ("predicate-matrix-binary.txt", "1 0\n", "classes.txt"),
    ],
)
def test_bad_files_store_nothing(store, file, name, text, cause):
    with pytest.raises(KgzslError, match=cause):
        load_attributes(store, file(text, name))
    assert not store.exists


@given(st.lists(st.tuples(*[st.integers(2, 100)] * 2), min_size=1, max_size=5))
def test_a_matrix_reads_the_same_in_long_form(tmp_path_factory, matrix):
    wide, long = (tmp_path_factory.mktemp("forms") / "table.csv" for _ in range(2))
    wide.write_text("class,a,b\n" + "".join(f"c{i},{a},{b}\n" for i, (a, b) in enumerate(matrix)))
    lines = (f"c{i};a;{a},0\nc{i};b;{b}\n" for i, (a, b) in enumerate(matrix))
    long.write_text("class;attribute;strength\n" + "".join(lines))
    assert sorted(read_table(wide, 100).facts) == sorted(read_table(long, 100).facts)
    assert len(read_table(wide, 100).facts) == 2 * len(matrix)


def test_every_form_of_a_data_set_is_one_source(store, awa):
    for path in [awa, awa / "predicates.txt", awa / "att_splits.mat"]:
        load_attributes(store, path)
        assert strengths(store, "zebra") == {"black": 0.3, "stripes": 0.9}
        assert has(store, "zebra") == {"black", "stripes"}
        assert has(store, "killer+whale") == {"black", "flippers"}
    assert [graph.name for graph in store.info()] == ["awa"]


def test_a_lone_matlab_file_has_attributes_without_wording(store, awa, tmp_path):
    load_attributes(store, shutil.copy(awa / "att_splits.mat", tmp_path / "lone.mat"))
    assert has(store, "killer whale") == {"attribute 1", "attribute 3"}
    assert not list(store.query("SELECT * { ?attribute kg:verb ?verb }"))
    splits = read_splits(tmp_path / "lone.mat")
    assert splits.classes == ["killer+whale", "zebra"]
    assert splits.locations["val_loc"].tolist() == [0, 3]
    np.testing.assert_array_equal(splits.matrix, [[80, 0, 60], [30, 90, np.nan]])


def test_names_are_matched_but_never_guessed(animals, file):
    names = ["killer+whale", "001.Black_footed_Albatross", "Gray_Heron", "002.Laysan_Albatross"]
    names += ["ox", "buffalo", "099.Ovenbird", "n02126139", "serval.n.01"]
    path = file("class,attribute\n" + "".join(f"{name},fast\n" for name in names))
    senses = animals.classes.senses("ox"), animals.classes.senses("buffalo")
    assert "Ambiguous names became classes of their own (2)" in str(load_attributes(animals, path))
    assert (animals.classes.senses("ox"), animals.classes.senses("buffalo")) == senses
    for name in {*names, "ox (traits)"} - {"ox", "buffalo"}:
        assert has(animals, name) == {"fast"}
    assert animals.find("killer+whale").id == "n02071294"
    assert animals.find("002.Laysan_Albatross").label == "002.Laysan_Albatross"

    labels = file("name,wnid\nox,n02403003\n099.Ovenbird,n01570421\n", "labels.csv")
    for _ in range(2):
        load_attributes(animals, path, labels=labels)
        assert has(animals, "n02403003") == {"fast"}
        assert animals.find("099.Ovenbird").id == "n01570421"


def test_either_grey_matches(store, turtle, file, cli):
    cli(store, "load", "rdf", turtle(':g a owl:Class ; rdfs:label "grey heron" .'))
    load_attributes(store, file("class,attribute\nGray_Heron,tall\n"))
    assert store.find("Gray_Heron").iri == "http://example.org/g"


def test_a_reload_moves_attributes_to_classes_loaded_since(store, turtle, file, cli):
    load_attributes(store, path := file("class,attribute\nzebra,stripes\n"))
    cli(store, "load", "rdf", turtle(":Zebra a owl:Class ."))
    load_attributes(store, path)
    assert store.find("zebra").iri == "http://example.org/Zebra"
    assert has(store, "zebra") == {"stripes"}


def test_an_id_that_is_not_loaded_keeps_its_attributes_and_is_no_class(store, file):
    zebra, bird = {"id": "n02391049", "name": "zebra"}, {"id": "017", "name": "Cardinal"}
    pairs = [(zebra, "stripes"), (zebra, "stripes"), (zebra, ""), (bird, "red")]
    graph = {"@graph": [{"c": c, "a": "has", "v": v} for c, v in pairs]}
    report = load_attributes(store, file(json.dumps(graph), "graph.json"))
    assert "Dropped 1 empty values and 1 repeats." in report.notes
    assert has(store, wordnet_node("n02391049")) == {"stripes"}
    assert has(store, "017.Cardinal") == {"red"}
    assert [row["label"] for row in store.query("classes")] == ["Cardinal"]


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.path not in ("/cut.csv", "/slow.csv"):
            return super().do_GET()
        self.send_response(200)
        self.send_header("Content-Length", "999")
        self.end_headers()
        self.wfile.write(b"class,attribute\nzebra,stripes\n")
        return time.sleep(1 if self.path == "/slow.csv" else 0)


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_urls_of_files_and_folders(store, site, awa, file):
    file("class,attribute\nfox,red\n", "my traits.csv")
    for path in ["my traits.csv?token=secret", "awa/", "awa/att_splits.mat"]:
        load_attributes(store, f"{site}/{path}")
    assert (has(store, "fox"), has(store, "zebra")) == ({"red"}, {"black", "stripes"})
    assert [graph.name for graph in store.info()] == ["my traits.csv", "awa"]
    assert not list(store.query('SELECT * { ?s ?p ?o FILTER CONTAINS(STR(?o), "secret") }'))


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("absent.csv", "404"),
        ("cut.csv", "cut short"),
        ("slow.csv", "timed out"),
        ("big.csv", "larger than"),
        ("page.html", "web page"),
    ],
)
def test_failed_downloads_store_nothing(store, site, file, monkeypatch, name, cause):
    monkeypatch.setattr(download, "TIMEOUT", 0.5)
    monkeypatch.setattr(download, "MAX_BYTES", 100)
    file("class,attribute\n" + "fox,red\n" * 20, "big.csv")
    file("<html>", "page.html")
    with pytest.raises(KgzslError, match=cause):
        load_attributes(store, f"{site}/{name}")
    assert not store.exists


def test_the_authors_graph(animals, data):
    report = load_attributes(animals, data / "xzsl/AttributeGraph.json")
    zebra, horse = has(animals, "zebra"), has(animals, "horse")
    assert (len(zebra), len(horse), len(zebra & horse)) == (30, 34, 27)
    assert "638 empty values" in str(report)


def test_awa_without_its_binary_matrix_gives_the_same(store, data, tmp_path):
    folder = data / "attributes/AWA2"
    names = (folder / "allclasses.txt").read_text().split()
    load_attributes(store, folder)
    expected = {name: has(store, name) for name in names}
    assert sum(map(len, expected.values())) == 1562  # the ones of the binary matrix
    store.remove("AWA2")
    for name in ["att_splits.mat", "predicates.txt"]:
        shutil.copy(folder / name, tmp_path)
    load_attributes(store, tmp_path / "att_splits.mat")
    assert {name: has(store, name) for name in names} == expected


def test_every_cub_species_is_found_with_its_attributes(animals, data):
    load_attributes(animals, data / "attributes/CUB")
    names = (data / "attributes/CUB/classes.txt").read_text().split()[1::2]
    assert len({animals.find(name) for name in names}) == 200
    rated = animals.query("SELECT ?c (COUNT(*) AS ?n) { ?c kg:annotation ?a } GROUP BY ?c")
    assert {row["c"]: row["n"] for row in rated} == {animals.find(n).iri: 312 for n in names}
    assert "black eyes" in has(animals, "002.Laysan_Albatross")
