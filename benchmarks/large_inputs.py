"""The inputs of `limits`. Each has a `share` of what its limit allows."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import count, islice, product
from pathlib import Path

import numpy as np
from openpyxl import Workbook
from pandas import DataFrame, Index
from PIL import Image, ImageCms

from kgzsl.store.vocab import OWL, PREFIXES, RDFS
from tests.reliability import orchard

_WIDTH = 2048  # of features
_LOOKS = """red blue green black white brown grey yellow orange pink purple long short thick thin
round flat smooth rough striped spotted shiny dark pale curved"""
_PARTS = """tail head wing leg beak neck back belly crown throat eye ear nose foot claw fur chest
tongue horn fin"""
_ATTRIBUTES = [" ".join(words) for words in product(_LOOKS.split(), _PARTS.split())]
_OWL_CLASS = f"""<Declaration><Class IRI="http://example.org/c%(n)d"/></Declaration>
<SubClassOf><Class IRI="http://example.org/c%(n)d"/><Class IRI="http://example.org/c%(parent)d"/></SubClassOf>
<AnnotationAssertion><AnnotationProperty IRI="{RDFS.label.value}"/>
<IRI>http://example.org/c%(n)d</IRI><Literal>kind %(n)d</Literal></AnnotationAssertion>"""
_JSON_CLASS = """{"rdfs:label": "kind %(n)d", "rdfs:subClassOf": {"@id": "http://example.org/c%(parent)d"},
"@type": "owl:Class", "@id": "http://example.org/c%(n)d"},"""


def photos(path, share):
    """With transparency, a profile and a rotation, for each of which Pillow makes a copy."""
    from kgzsl.encoders.photos import MAX_PIXELS

    image = Image.new("RGBA", [int((MAX_PIXELS * share) ** 0.5)] * 2, (200, 30, 30, 128))
    (exif := Image.Exif())[0x0112] = 6
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    Path(path, "red").mkdir(parents=True)
    for name in ["a.png", "b.png", "c.tiff", "d.webp"]:
        quick = {"compress_level": 1, "compression": "tiff_lzw", "method": 0}
        image.save(Path(path, "red", name), exif=exif, icc_profile=profile, **quick)


def features(path, share):
    """With a store beside it that was trained on such features."""
    from scipy.io import savemat

    from kgzsl.datasets.features import MAX_MAT, MAX_UNPACKED

    folder, is_mat = Path(path).parent, path.endswith(".mat")
    store = orchard.grow(folder)
    train = dict(np.load(folder / "train.npz"))
    np.savez(folder / "train.npz", **train | {"features": np.tile(train["features"], _WIDTH // 8)})
    orchard.train(store, folder)
    length = int((MAX_MAT if is_mat else MAX_UNPACKED) * share) // (8 * _WIDTH)
    rows, labels = np.broadcast_to(np.ones(_WIDTH), (length, _WIDTH)), np.arange(length) % 3
    if not is_mat:
        np.savez_compressed(path, features=rows, labels=labels, classes=orchard.UNSEEN)
        return
    savemat(path, {"features": rows.T, "labels": labels + 1}, do_compression=True)
    parts = {"trainval_loc": [1], "test_seen_loc": [1], "test_unseen_loc": np.arange(length) + 1}
    names = np.array(orchard.UNSEEN, object)
    savemat(folder / "att_splits.mat", {"allclasses_names": names, "att": np.eye(3), **parts})


def strengths(path, classes):
    """Random strengths of 500 attributes, as CSV or xlsx."""
    values = np.random.default_rng(0).random((classes, len(_ATTRIBUTES))).round(2)
    names = Index(map("species {}".format, range(classes)), name="class")
    table = DataFrame(values, names, _ATTRIBUTES)
    (table.to_csv if path.endswith(".csv") else table.to_excel)(path)


def attribute_table(path, share):
    from kgzsl.sources.attributes.facts import MAX_FILLED

    strengths(path, max(int(MAX_FILLED * share) // 501, 2))


def measurements(path, share):
    """Each value is an attribute of its own."""
    from kgzsl.sources.attributes.facts import MAX_NAMED

    rows = (f"species {n // 200},{n}.5\n" for n in range(int(MAX_NAMED * share)))
    Path(path).write_text("class,weight\n" + "".join(rows))


def sparse_table(path, share):
    """As many bytes as may be read, nearly all of them commas."""
    from kgzsl.sources.attributes.facts import MAX_BYTES

    def row(n):
        return f"species {n}," + "," * (n % 500) + "x" + "," * (499 - n % 500) + "\n"

    _fill(path, MAX_BYTES * share, f"class,{','.join(_ATTRIBUTES)}\n", map(row, count()))


def attribute_records(path, share):
    """A long table, or the Attribute Graph's JSON, with as many classes as may be."""
    from kgzsl.sources.attributes.facts import MAX_BYTES, MAX_FILLED, MAX_NAMED

    classes = int(MAX_NAMED * share)
    pairs = ((f"species {n % classes}", _ATTRIBUTES[n // classes]) for n in count())
    if path.endswith(".csv"):
        rows = (f"{name},{attribute}\n" for name, attribute in pairs)
        _fill(path, MAX_BYTES, "class,attribute\n", islice(rows, int(MAX_FILLED * share) // 2))
    else:
        records = (json.dumps({"c": {"name": c}, "a": "has", "v": v}) + "," for c, v in pairs)
        _fill(path, MAX_BYTES * share, "[", records, '{"c": {}, "a": "", "v": ""}]')


def taxonomy(path, share):
    """As many bytes and lines as may be read, and under `kind 1` as many classes as may be kept."""
    from kgzsl.sources.taxonomy.load import MAX_CLASSES
    from kgzsl.sources.taxonomy.reading import MAX_FILE
    from kgzsl.sources.taxonomy.table import MAX_ROWS

    with Path(path).open("w") as file:
        file.write("name,parent,notes\nkind 1,,\nkind 2,,\n")
        for n in range(3, int(MAX_ROWS * share)):
            line = f"kind {n},kind {1 if n < MAX_CLASSES * share else 2},{n}"
            file.write(line.ljust(MAX_FILE // MAX_ROWS - 1, "x") + "\n")


def taxonomy_records(path, share):
    """As `taxonomy`, in JSON or in a sheet of ten columns."""
    from kgzsl._util.tables import MAX_CELLS
    from kgzsl.sources.taxonomy.load import MAX_CLASSES
    from kgzsl.sources.taxonomy.reading import MAX_FILE
    from kgzsl.sources.taxonomy.table import MAX_ROWS

    rows = ([f"kind {n}", f"kind {1 if n < MAX_CLASSES * share else 2}"] for n in count(3))
    if path.endswith(".json"):
        texts = (json.dumps({"name": name, "parent": parent}) + "," for name, parent in rows)
        records = (text.ljust(MAX_FILE // MAX_ROWS) for text in texts)
        _fill(path, MAX_FILE * share, "[", records, '{"name": "kind 1"}, {"name": "kind 2"}]')
        return
    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in [["name", "parent", *"abcdefgh"], ["kind 1"], ["kind 2"]]:
        sheet.append(row)
    for row in islice(rows, int(MAX_CELLS * share) // 10):
        sheet.append([*row, *[None] * 7, 1])
    book.save(path)


def checklist(path, share):
    """As many species as there may be lines, each with its ranks, of which a tenth are kept."""
    from kgzsl.sources.taxonomy.reading import MAX_FILE
    from kgzsl.sources.taxonomy.table import MAX_ROWS

    rows = (
        f"kind {n % 10},order {n % 1000},family {n % 10**4},Genus{n % 10**5},species {n},{n}\n"
        for n in range(int(MAX_ROWS * share))
    )
    _fill(path, MAX_FILE * share, "kingdom,order,family,genus,species,taxonID\n", rows)


def long_literals(path, share):
    """Turtle in which each class has a note of 100 kB, as the outline of a country would be."""
    from kgzsl.sources.rdf.parsing import MAX_UNPACKED

    note = np.random.default_rng(0).bytes(50_000).hex()
    classes = (
        f'<urn:c{n}> a <{OWL.Class.value}> ; <{RDFS.label.value}> "kind {n}" ; '
        f'<urn:outline> "{n} {note}" .\n'
        for n in count()
    )
    _fill(path, MAX_UNPACKED * share, "", classes)


def held_whole(path, share):
    """A tree of classes in OWL/XML, or in JSON-LD whose context comes last."""
    from kgzsl.sources.rdf.parsing import MAX_HELD

    if path.endswith(".owx"):
        head = f'<Ontology xmlns="{PREFIXES["owl"]}" ontologyIRI="urn:a">'
        one, tail = _OWL_CLASS, "</Ontology>"
    else:
        context = json.dumps({name: PREFIXES[name] for name in ["owl", "rdfs"]})
        head, one, tail = '{"@graph": [', _JSON_CLASS, f'{{}}], "@context": {context}}}'
    classes = (one % {"n": n, "parent": n // 10} for n in count(1))
    _fill(path, MAX_HELD * share, head, classes, tail)


def _fill(path, size, head, parts, tail=""):
    """Write as many of the `parts` as fit in `size` bytes."""
    left = size - len(head) - len(tail)
    with Path(path).open("w") as file:
        file.write(head)
        for part in parts:
            if (left := left - len(part)) < 0:
                break
            file.write(part)
        file.write(tail)


def ask(share):
    """Read one reply of short rows, from a server on the loopback."""
    from kgzsl.sources.dbpedia.endpoint import Endpoint
    from kgzsl.sources.dbpedia.session import MAX_REPLY_BYTES, Session
    from kgzsl.store.queries import Queries
    from kgzsl.store.vocab import KG

    def row(number, total):
        terms = {name: {"type": "uri", "value": f"urn:{number:07}"} for name in "spo"}
        return json.dumps(terms | {"total": {"value": f"{total:07}"}})

    total = int(MAX_REPLY_BYTES * share) // (len(row(0, 0)) + 1)
    reply = f'{{"results": {{"bindings": [{",".join(row(n, total) for n in range(total))}]}}}}'

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(reply.encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        endpoint = Endpoint(
            f"http://127.0.0.1:{server.server_port}", Queries(), session := Session()
        )
        assert len(endpoint.triples("facts", [KG.Class], 1)) == total
        session.finish()
