"""Inputs just under the limits of docs/limits.md, each in a process that must fit in 4 GB."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks.bench import LONG, Bench
from benchmarks.measure import GB, Cost
from benchmarks.rows import Line
from kgzsl.explain import MAX_SEEN

_NEARLY = 0.99
# What is loaded, the function of `large_inputs` that writes it, its name, and the limits it meets.
_LOADS = [
    ("attributes", "attribute_table", "a.csv", "Filled cells"),
    ("attributes", "attribute_table", "a.xlsx", "Filled cells"),
    ("attributes", "attribute_records", "a.csv", "Filled cells and classes"),
    ("attributes", "attribute_records", "a.json", "Bytes and classes"),
    ("attributes", "measurements", "a.csv", "Different values"),
    ("attributes", "sparse_table", "a.csv", "Bytes"),
    ("taxonomy", "taxonomy", "a.csv", "Bytes, lines and classes"),
    ("taxonomy", "checklist", "a.csv", "Bytes and lines, with ranks"),
    ("taxonomy", "taxonomy_records", "a.json", "Bytes and classes"),
    ("taxonomy", "taxonomy_records", "a.xlsx", "Cells and classes"),
    ("rdf", "long_literals", "a.ttl", "Bytes"),
    ("rdf", "held_whole", "a.owx", "Bytes"),
    ("rdf", "held_whole", "a.jsonld", "Bytes"),
]


def limits(bench: Bench) -> Iterator[Line]:
    share = 1e-4 if bench.quick else _NEARLY

    def made(function: str, name: str) -> Path:
        (path := bench.scratch() / name).parent.mkdir()
        bench.need(f"large_inputs:{function}", path, share)
        return path

    def tried(work: str, size: str, store: Path, *command: object) -> Line:
        return judged(work, size, bench.cli(store, *command, seconds=4 * LONG))

    folder, saved = made("photos", "photos"), bench.scratch().with_suffix(".safetensors")
    yield tried("`embed`", "4 photos at the limit", bench.scratch(), "embed", folder, saved)
    for name in ["a.npz", "res101.mat"]:
        file = made("features", name)
        yield tried("`evaluate`", f"`{file.suffix}`", file.parent / "store", "evaluate", file)
    for kind, function, name, size in _LOADS:
        file, root = made(function, name), ["--root", "kind 1"] if kind == "taxonomy" else []
        load = ["load", kind, file, *root]
        yield tried(f"`load {kind}`", f"{size}, in `{file.suffix}`", file.parent / "store", *load)
        shutil.rmtree(file.parent)
    _, whole = bench.call("large_inputs:ask", share, seconds=LONG)
    yield judged("A reply from an endpoint", "At the limit", whole)
    store, roots = bench.scratch(), ["feline"] if bench.quick else ["animal", "artifact"]
    bench.cli(store, "load", "wordnet", "--no-text", *(f"--root={root}" for root in roots))
    with bench.dbpedia() as url:
        yield tried("`load dbpedia`", "Classes", store, "load", "dbpedia", "--endpoint", url)


def attributes(bench: Bench) -> Iterator[Line]:
    """A table of strengths, a quarter as large as the limit allows."""
    store, table = bench.scratch(), bench.scratch().with_suffix(".csv")
    classes = 20 if bench.quick else 2000
    seen = [word for n in range(MAX_SEEN) for word in ["--from", f"species {n}"]]
    bench.need("large_inputs:strengths", table, classes)
    for work, limit, command in [
        ("`load attributes`", 1, ["load", "attributes", table]),
        ("`train`", 4, ["train", "--device", bench.device]),
        ("`explain`", 1, ["explain", "species 7"]),
        (f"`explain --from` {MAX_SEEN} classes", 1, ["explain", "species 9", *seen]),
    ]:
        yield judged(work, f"{classes:,} by 500", bench.cli(store, *command, seconds=LONG), limit)


def judged(work: str, size: str, cost: Cost, limit: int = 4) -> Line:
    result = "none" if cost.failure else "under" if cost.peak < limit * GB else "over"
    return Line(work, size, "", str(cost), result, f"under {limit} GB")
