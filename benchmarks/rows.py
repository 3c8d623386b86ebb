"""The rows that set kgzsl beside a baseline. Each yields a line for each size and interface."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.bench import LONG, Bench, SkippedError
from benchmarks.measure import Cost


@dataclass(frozen=True)
class Line:
    work: str
    size: str
    baseline: str
    kgzsl: str
    result: str
    target: str


def beside(work: str, size: str, baseline: Cost, ours: Cost, target: float) -> Line:
    ratio = f"{baseline.amount / ours.amount:,.2f}x" if baseline.amount and ours.amount else "none"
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
    """The `kernel` learner has no plain counterpart."""
    for source in bench.sizes(bench.animals, bench.nouns, bench.animals):
        store = source()
        size = _unseen(bench, "split") if source == bench.animals else "4,970 classes"
        options = ["--model", "kernel", "--split", "usual", "--device", "cpu"]
        cli = bench.cli(bench.scratch(store), "train", *options)
        api, _ = bench.call("sides.ours:train", bench.scratch(store))
        for way, ours in [("CLI", cli), ("API", api)]:
            yield Line(f"`train --model kernel`, {way}", size, "", str(ours), "", "")


def predict(bench: Bench, count: int = 100, width: int = 0, target: float = 2.5) -> Iterator[Line]:
    for photos in bench.sizes(count, 10 * count, 2):
        folder = bench.made("photos", bench.data, photos, width)
        size = f"{photos:,} photos{' of 12 MP' if width else ''}"
        sides = (
            loop_costs(bench, "timm_loop", folder),
            predict_costs(bench, bench.animals(), folder),
        )
        for way, plain, (ours,) in zip(["CLI", "API"], *sides, strict=True):
            yield beside(f"`predict` with ResNet-50, {way}", size, plain, ours, target)


def photos_12mp(bench: Bench) -> Iterator[Line]:
    return predict(bench, 12, width=4000, target=2)


def loop_costs(bench: Bench, side: str, folder: Path) -> tuple[Cost, Cost]:
    """Of a plain loop's whole process, and of its work after the imports."""
    inner, whole = bench.call(f"sides.{side}:predict", folder, bench.device, seconds=LONG)
    return whole, inner


def predict_costs(
    bench: Bench, store: Path, folder: Path, times: int = 1, explain: bool = False
) -> tuple[list[Cost], list[Cost]]:
    """Of each of some calls in a row: on the command line, and in the API."""
    command = ["predict", folder, "--device", bench.device, *(["--explain"] if explain else [])]
    with bench.empty_cache():
        cli = [bench.cli(store, *command, seconds=LONG) for _ in range(times)]
    with bench.empty_cache():
        call = ["sides.ours:predict", store, folder, bench.device, explain]
        return cli, [bench.call(*call, seconds=LONG)[0] for _ in range(times)]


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
