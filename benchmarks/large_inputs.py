"""The inputs of `limits`. Each has a `share` of what its limit allows."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import product
from pathlib import Path

import numpy as np
from pandas import DataFrame, Index
from PIL import Image, ImageCms

from tests.reliability import orchard

_WIDTH = 2048  # of features
_LOOKS = """red blue green black white brown grey yellow orange pink purple long short thick thin
round flat smooth rough striped spotted shiny dark pale curved"""
_PARTS = """tail head wing leg beak neck back belly crown throat eye ear nose foot claw fur chest
tongue horn fin"""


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
    count = int((MAX_MAT if is_mat else MAX_UNPACKED) * share) // (8 * _WIDTH)
    rows, labels = np.broadcast_to(np.ones(_WIDTH), (count, _WIDTH)), np.arange(count) % 3
    if not is_mat:
        np.savez_compressed(path, features=rows, labels=labels, classes=orchard.UNSEEN)
        return
    savemat(path, {"features": rows.T, "labels": labels + 1}, do_compression=True)
    parts = {"trainval_loc": [1], "test_seen_loc": [1], "test_unseen_loc": np.arange(count) + 1}
    names = np.array(orchard.UNSEEN, object)
    savemat(folder / "att_splits.mat", {"allclasses_names": names, "att": np.eye(3), **parts})


def strengths(path, classes):
    """Random strengths of 500 attributes, as CSV or xlsx."""
    names = [" ".join(words) for words in product(_LOOKS.split(), _PARTS.split())]
    values = np.random.default_rng(0).random((classes, len(names))).round(2)
    table = DataFrame(values, Index(map("species {}".format, range(classes)), name="class"), names)
    (table.to_csv if path.endswith(".csv") else table.to_excel)(path)


def attribute_table(path, share):
    from kgzsl.sources.attributes.table import MAX_FILLED

    strengths(path, max(int(MAX_FILLED * share) // 501, 2))


def taxonomy(path, share):
    """As many bytes and lines as may be read, and under `kind 1` as many classes as may be kept."""
    from kgzsl.sources.taxonomy.load import MAX_CLASSES
    from kgzsl.sources.taxonomy.reading import MAX_FILE, MAX_LINES

    with Path(path).open("w") as file:
        file.write("name,parent,notes\nkind 1,,\nkind 2,,\n")
        for n in range(3, int(MAX_LINES * share)):
            line = f"kind {n},kind {1 if n < MAX_CLASSES * share else 2},{n}"
            file.write(line.ljust(MAX_FILE // MAX_LINES - 1, "x") + "\n")


def ask(share):
    """Read one reply of short rows, from a server on the loopback."""
    from kgzsl.sources.dbpedia.endpoint import Endpoint
    from kgzsl.sources.dbpedia.session import MAX_REPLY_BYTES, Session
    from kgzsl.store.queries import Queries
    from kgzsl.store.vocab import KG

    def row(number, total):
        terms = {name: {"type": "uri", "value": f"urn:{number:07}"} for name in "spo"}
        return json.dumps(terms | {"total": {"value": f"{total:07}"}})

    count = int(MAX_REPLY_BYTES * share) // (len(row(0, 0)) + 1)
    reply = f'{{"results": {{"bindings": [{",".join(row(n, count) for n in range(count))}]}}}}'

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
        assert len(endpoint.triples("facts", [KG.Class], 1)) == count
        session.finish()
