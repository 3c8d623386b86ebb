"""The rows that set kgzsl beside a baseline. Each yields a line for each size and interface."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.bench import LONG, Bench, SkippedError
from benchmarks.measure import Cost

_DENSE_EPOCHS = 680


@dataclass(frozen=True)
class Line:
    work: str
    size: str
    baseline: str
    kgzsl: str
    result: str
    target: str


def beside(work: str, size: str, baseline: Cost, ours: Cost, target: float) -> Line:
    ratio = f"{baseline.amount / ours.amount:,.1f}x" if baseline.amount and ours.amount else "none"
    return Line(work, size, str(baseline), str(ours), ratio, f"{target:g}x")


def epochs(bench: Bench) -> Iterator[Line]:
    for copies in bench.sizes(1, 10, 1):
        for model in ["azsl-d", "azsl-g", "gcnz", "sgcn", "dgp"]:
            on_cpu, on_gpu = (10, 30) if model == "azsl-d" else (2, 5)
            sides = [
                bench.call(f"sides.epochs:{side}", bench.animals(), model, copies, bench.device)[0]
                for side in ["plain", "ours"]
            ]
            target = on_cpu if bench.device == "cpu" else on_gpu
            yield beside(f"`{model}` epoch", f"{copies}x the graph", *sides, target)


def train(bench: Bench) -> Iterator[Line]:
    for copies in bench.sizes(1, 10, 1):
        store = bench.animals() if copies == 1 else bench.nouns()
        size = _unseen(bench, "split") if copies == 1 else "4,970 classes"
        epoch, _ = bench.call("sides.epochs:plain", bench.animals(), "azsl-d", copies, "cpu")
        dense = replace(epoch, amount=epoch.amount and _DENSE_EPOCHS * epoch.amount)
        cli = bench.cli(bench.scratch(store), "train", "--split", "usual", "--device", "cpu")
        api, _ = bench.call("sides.ours:train", bench.scratch(store))
        for name, ours in [("CLI", cli), ("API", api)]:
            yield beside(f"`train`, {name}, against 680 times an epoch", size, dense, ours, 100)


def default(bench: Bench) -> Iterator[Line]:
    store = bench.made("default_run", "feline" if bench.quick else "animal")
    yield from _predict(bench, store, "transformers_loop", "`predict`, default backbone")


def explained(bench: Bench) -> Iterator[Line]:
    """Against `predict` itself. A first call has put the traits' prompts in the text cache."""
    store = bench.made("default_run", "feline" if bench.quick else "animal")
    for photos in bench.sizes(100, 1000, 2):
        command = ["predict", bench.made("photos", bench.data, photos, 0), "--device", bench.device]
        plain, _, ours = (
            bench.cli(store, *command, *options, seconds=LONG)
            for options in ([], ["--explain"], ["--explain"])
        )
        size = f"{photos:,} photos"
        yield beside("`predict --explain`, against `predict`", size, plain, ours, 0.67)


def predict(bench: Bench) -> Iterator[Line]:
    return _predict(bench, bench.animals(), "timm_loop", "`predict`")


def photos_12mp(bench: Bench) -> Iterator[Line]:
    return _predict(bench, bench.animals(), "timm_loop", "`predict`", 12, width=4000, target=2)


def _predict(
    bench: Bench,
    store: Path,
    side: str,
    work: str,
    count: int = 100,
    width: int = 0,
    target: float = 2.5,
) -> Iterator[Line]:
    for photos in bench.sizes(count, 10 * count, 2):
        folder = bench.made("photos", bench.data, photos, width)
        loop, script = bench.call(f"sides.{side}:predict", folder, bench.device, seconds=LONG)
        size = f"{photos:,} photos{' of 12 MP' if width else ''}"
        cli = bench.cli(store, "predict", folder, "--device", bench.device, seconds=LONG)
        yield beside(f"{work}, CLI", size, script, cli, target)
        api, _ = bench.call("sides.ours:predict", store, folder, bench.device, seconds=LONG)
        yield beside(f"{work}, API", size, loop, api, target)


def accuracy(bench: Bench) -> Iterator[Line]:
    if not bench.data or bench.quick:
        raise SkippedError("needs KGZSL_TEST_DATA, and a run without --quick")
    photos, labels = bench.data / "photos/caltech", bench.data / "photos/caltech-classes.tsv"
    features = bench.scratch().with_suffix(".npz")
    bench.need("sides.timm_loop:features", features, photos, bench.device)
    plain, ours = (
        bench.call("sides.ours:accuracy", bench.animals(), data, labels, bench.device)[0]
        for data in (features, photos)
    )
    change = f"{ours.amount - plain.amount:+.2f}" if ours.amount and plain.amount else "none"
    shown = [cost.failure or f"{cost.amount:.2f}%" for cost in (plain, ours)]
    yield Line("Accuracy, against float32", "Caltech subset", *shown, change, "over -0.5")


def wordnet(bench: Bench) -> Iterator[Line]:
    for root in bench.sizes("animal.n.01", None, "feline.n.01"):
        size, limit = root or "all nouns", ["--root", root] if root else []
        inner, script = bench.call("sides.nltk_graph:load", root)
        cli = bench.cli(bench.scratch(), "load", "wordnet", "--no-text", *limit)
        yield beside("`load wordnet --no-text`, CLI", size, script, cli, 2)
        api, _ = bench.call("sides.ours:wordnet", bench.scratch(), root)
        yield beside("`load wordnet --no-text`, API", size, inner, api, 2)


def explain(bench: Bench) -> Iterator[Line]:
    for run in bench.sizes("split", "all", "split"):
        store, size = bench.animals(), _unseen(bench, run)
        pairs = bench.made("pairs", store, run)
        queries, script = bench.call("sides.pair_queries:in_rdflib", pairs, seconds=300)
        cli = bench.cli(store, "explain", "--all", "--run", run)
        yield beside("`explain --all`, CLI", size, script, cli, 10)
        api, _ = bench.call("sides.ours:explain", store, run)
        yield beside("`explain --all`, API", size, queries, api, 10)


def cold(bench: Bench) -> Iterator[Line]:
    def typical(*arguments: object) -> Cost:
        return sorted((bench.python(*arguments) for _ in range(3)), key=lambda c: c.amount or 0)[1]

    torch = typical("-c", "import torch")
    query = "SELECT ?name { wn:02126139-n rdfs:subClassOf/rdfs:label ?name }"
    for source in bench.sizes(bench.animals, bench.nouns, bench.animals):
        store = source()
        unseen = bench.made("an_unseen_class", store).read_text()
        for command in [["--help"], ["query", query], ["explain", unseen]]:
            ours = typical("-m", "kgzsl", "--store", store, *command)
            yield beside(f"`{command[0]}`, cold", source.__name__, torch, ours, 2)


def dbpedia(bench: Bench) -> Iterator[Line]:
    with bench.dbpedia() as url:
        load = bench.cli(bench.scratch(bench.animals()), "load", "dbpedia", "--endpoint", url)
        count = re.search(r"([\d,]+) requests", load.output)
        ours = replace(load, amount=count and int(count[1].replace(",", "")), unit="requests")
        for run in bench.sizes("split", "all", "split"):
            pairs = bench.made("pairs", bench.animals(), run)
            plain, _ = bench.call("sides.pair_queries:at_endpoint", pairs, url)
            plain = replace(plain, unit="requests")
            yield beside("`load dbpedia` of every class", _unseen(bench, run), plain, ours, 20)


def _unseen(bench: Bench, run: str) -> str:
    return f"{json.loads(bench.made('split_sizes', bench.animals()).read_text())[run]:,} classes"
