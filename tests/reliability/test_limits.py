"""Files past a limit are refused quickly, in a process with little memory and time."""

import gzip
import io
import pickle
import resource
import select
import socket
import struct
import sys
import threading
import zipfile
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
from openpyxl import Workbook
from PIL import Image
from scipy.io import savemat

import kgzsl
from kgzsl import KgzslError, KnowledgeStore
from kgzsl._util.tables import read_rows
from kgzsl.datasets import open_dataset
from kgzsl.encoders.photos import open_photo
from kgzsl.sources.attributes.table import read_table
from kgzsl.sources.dbpedia.endpoint import Endpoint
from kgzsl.sources.dbpedia.session import Session
from kgzsl.sources.rdf.parsing import parse_file
from kgzsl.sources.taxonomy.load import read_taxonomy
from kgzsl.store.queries import Queries
from kgzsl.store.vocab import KG
from tests.reliability import orchard
from tests.reliability.crashes import PROCESSES

SPARE_BYTES, SECONDS = 2**29, 20
NESTED = '<!ENTITY e0 "fruit">' + "".join(
    f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10)
)
RDF_XML = '<RDF xmlns="http://www.w3.org/1999/02/22-rdf-syntax-ns#">{}</RDF>'
OWL_XML = '<Ontology xmlns="http://www.w3.org/2002/07/owl#" ontologyIRI="urn:a">&e10;</Ontology>'


def huge_png(path):
    Image.new("1", (13_000, 13_000)).save(path)


def huge_zip(path):
    """Its directory declares 12 GiB."""
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("features.npy", b"")
        archive.getinfo("features.npy").file_size = 12 * 2**30


def huge_npy(path):
    with zipfile.ZipFile(path, "w") as archive, archive.open("features.npy", "w") as member:
        header = {"descr": "<f4", "fortran_order": False, "shape": (10**6, 10**6)}
        np.lib.format.write_array_header_1_0(member, header)


def huge_mat(path):
    savemat(file := io.BytesIO(), {"features": np.zeros((3, 5))})
    shapes = (struct.pack("<2i", *shape) for shape in [(3, 5), (10**5, 10**5)])
    path.write_bytes(file.getvalue().replace(*shapes))


def huge_sheet(path):
    book = Workbook()
    for row in range(1, 1000):
        book.active.cell(row, 1, "a")
    book.active["XFD1"] = "b"
    book.save(path)


def huge_matrix(path):
    path.with_name("classes.txt").write_text("".join(f"c{n}\n" for n in range(10_000)))
    path.write_text(("0 1 " * 1000 + "\n") * 10_000)


def text(content):
    return lambda path: path.write_text(content)


def quads_of(path):
    list(parse_file(path))


def attributes_of(path):
    kgzsl.load_attributes(KnowledgeStore(path.with_name("store")), path)


def photo_of(path):
    open_photo(path, 224)


LIMITS = {
    "a.png": (huge_png, photo_of, "120,000,000 pixels"),
    "a.nt.gz": (
        lambda path: path.write_bytes(gzip.compress(bytes(2**24)) * 500),
        quads_of,
        "2,147,483,648 bytes",
    ),
    "a.csv": (text("class,a,b,c\n" + "x,1,1,1\n" * 1_000_001), read_table, "4,000,000 filled"),
    "predicate-matrix-binary.txt": (huge_matrix, attributes_of, "4,000,000 filled"),
    "weights.csv": (
        text("class,weight\n" + "".join(f"c{n},{n}\n" for n in range(150_001))),
        attributes_of,
        "300,000 together",
    ),
    "a.txt": (text("a\n" * 2_000_001), read_taxonomy, "2,000,000 lines"),
    "a.json": (text("[" + '"a",' * 2_000_000 + '"a"]'), read_taxonomy, "2,000,000 records"),
    "a.xlsx": (huge_zip, read_rows, "268,435,456 bytes"),
    "wide.xlsx": (huge_sheet, read_rows, "10,000,000 cells"),
    "a.npz": (huge_zip, open_dataset, "8,589,934,592 bytes"),
    "shape.npz": (huge_npy, open_dataset, "Cannot read features"),
    "a.mat": (huge_mat, open_dataset, "1,073,741,824 bytes"),
    "used.rdf": (text(f"<!DOCTYPE r [{NESTED}]>{RDF_XML.format('&e10;')}"), quads_of, "entity"),
    "unused.rdf": (text(f"<!DOCTYPE r [{NESTED}]>{RDF_XML.format('')}"), quads_of, "entity"),
    "a.owx": (text(f"<!DOCTYPE r [{NESTED}]>{OWL_XML}"), quads_of, "not valid OWL/XML"),
}


def refuse(read, path, message):
    with open("/proc/self/statm") as sizes:  # noqa: PTH123
        most = int(sizes.read().split()[5]) * resource.getpagesize() + SPARE_BYTES
    # A cap on addresses would also count the 64 MiB that malloc reserves for each RocksDB thread.
    resource.setrlimit(resource.RLIMIT_DATA, (most, most))
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))
    with pytest.raises(KgzslError, match=message):
        read(path)


def is_refused_under_caps(*arguments):
    if sys.platform != "linux":
        pytest.skip("only Linux enforces a cap on memory")
    process = PROCESSES.Process(target=refuse, args=arguments)
    process.start()
    process.join()
    return process.exitcode == 0


@pytest.mark.parametrize("name", LIMITS)
def test_a_file_past_a_limit(tmp_path, name):
    make, read, message = LIMITS[name]
    make(tmp_path / name)
    assert is_refused_under_caps(read, tmp_path / name, message)


class Endless(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        with suppress(OSError):
            while True:
                self.wfile.write(bytes(2**20))

    do_POST = do_GET


def ask(url):
    Endpoint(url, Queries(), Session()).triples("facts", [KG.Class], 1)


def download(url):
    kgzsl.load_attributes(KnowledgeStore("never-written"), url)


@pytest.mark.parametrize(("read", "limit"), [(ask, "67,108,864"), (download, "104,857,600")])
def test_an_endless_reply(read, limit):
    with HTTPServer(("127.0.0.1", 0), Endless) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        assert is_refused_under_caps(read, f"http://127.0.0.1:{server.server_port}/a.csv", limit)


def explain_from_all(path):
    kgzsl.explain(KnowledgeStore(path), "lime", seen=[*orchard.SEEN, *orchard.FAMILIES])


def test_too_many_classes_for_rule_mining(fruit):
    assert is_refused_under_caps(explain_from_all, fruit.path, "at most 8")


@pytest.mark.parametrize("name", ["a.pt", "a.pkl", "a.npy", "a.npz", "a.mat", "a.safetensors"])
def test_a_pickle_is_never_loaded(tmp_path, name):
    class Marker:
        def __reduce__(self):
            return open, (str(tmp_path / "loaded"), "w")

    (tmp_path / name).write_bytes(pickle.dumps(Marker()))
    with pytest.raises(KgzslError):
        open_dataset(tmp_path / name)
    assert not (tmp_path / "loaded").exists()


@pytest.mark.parametrize(
    "pattern",
    [
        "service silent :x {}",
        "SERVICE # or not\nSILENT :x {}",
        "?s ?p ?o.SERVICE:x{}",
        "FILTER(1<2)SERVICE#>\n:x {}",
        "FILTER(1<'a>' || true) SERVICE :x {} FILTER(1!='')",
        "OPTIONAL { ?s ?p kg:a.b\\'c } SERVICE :x {} #'",
        "FILTER EXISTS { SERVICE :x {} }",
        "\\u0053ERVICE :x {}",
    ],
)
def test_no_spelling_of_service_sends_a_request(orchard_master, tmp_path, pattern):
    with socket.create_server(("127.0.0.1", 0)) as server:
        query = f"PREFIX : <http://127.0.0.1:{server.getsockname()[1]}/> SELECT * {{ {pattern}\n}}"
        (tmp_path / "graphs.rq").write_text(query)
        with pytest.raises(KgzslError, match=r"allow-service|not valid SPARQL"):
            orchard_master.query(query)
        with pytest.raises(KgzslError, match=r"allow-service|not valid SPARQL"):
            KnowledgeStore(orchard_master.path, query_dir=tmp_path).info()
        assert select.select([server], [], [], 0)[0] == []
