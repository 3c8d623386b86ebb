"""An input just under each limit of docs/limits.md, in a whole process that must fit in 4 GB.

Each function but `limits` and `ask` writes an input to the path that it is given first.
"""

import json
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
from PIL import Image, ImageCms

from benchmarks.bench import LONG, Bench
from benchmarks.measure import GB, Cost
from benchmarks.rows import Line
from tests.reliability import orchard

_NEARLY = 0.99
_WIDTH = 2048  # of features


def limits(bench: Bench) -> Iterator[Line]:
    share = 1e-4 if bench.quick else _NEARLY

    def made(function: str, name: str) -> Path:
        (path := bench.scratch() / name).parent.mkdir()
        bench.need(f"limits:{function}", path, share)
        return path

    def tried(work: str, size: str, store: Path, *command: object) -> Line:
        return judged(work, size, bench.cli(store, *command, seconds=4 * LONG))

    folder, saved = made("photos", "photos"), bench.scratch().with_suffix(".safetensors")
    yield tried("`embed`", "4 photos at the limit", bench.scratch(), "embed", folder, saved)
    for name in ["a.npz", "res101.mat"]:
        file = made("features", name)
        yield tried("`evaluate`", f"`{file.suffix}`", file.parent / "store", "evaluate", file)
    _, whole = bench.call("limits:ask", share, seconds=LONG)
    yield judged("A reply from an endpoint", "At the limit", whole)


def judged(work: str, size: str, cost: Cost, limit: int = 4) -> Line:
    result = "none" if cost.failure else "under" if cost.peak < limit * GB else "over"
    return Line(work, size, "", str(cost), result, f"under {limit} GB")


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
