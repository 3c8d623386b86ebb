"""The rows of the default backbone, among WordNet's animals. kgzsl starts with empty caches."""

import os
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

from benchmarks.bench import LONG, Bench, SkippedError
from benchmarks.rows import Line, beside, loop_costs, predict_costs
from kgzsl._util.paths import PHOTOS

_AVX2 = {
    "ATEN_CPU_CAPABILITY": "avx2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
}
_WAYS = ("CLI", "API")


def default(bench: Bench) -> Iterator[Line]:
    for size, folder in _folders(bench):
        loop = loop_costs(bench, "transformers_loop", folder)
        first, again = zip(*predict_costs(bench, _store(bench), folder, times=2), strict=True)
        explained = [cost for (cost,) in predict_costs(bench, _store(bench), folder, explain=True)]
        for way, plain, ours, cached, more in zip(
            _WAYS, loop, first, again, explained, strict=True
        ):
            yield beside(f"`predict`, {way}", size, plain, ours, 2.5)
            yield beside(f"`predict` again, {way}", size, ours, cached, 20)
            yield beside(f"`predict --explain`, {way}", size, ours, more, 0.67)


def gpu(bench: Bench) -> Iterator[Line]:
    """A GPU reads 1,000 photos in less time than either side takes to start."""
    if bench.device != "cuda":
        raise SkippedError("needs --device cuda")
    for count, width in [(2, 0)] if bench.quick else [(1000, 0), (10_000, 0), (300, 4000)]:
        folder = bench.made("photos", bench.data, count, width)
        size = f"{count:,} photos{' of 12 MP' if width else ''}"
        loop = loop_costs(bench, "transformers_loop", folder)
        costs = predict_costs(bench, _store(bench), folder)
        for way, plain, (ours,) in zip(_WAYS, loop, costs, strict=True):
            yield beside(f"`predict`, {way}", size, plain, ours, 2)


def avx2(bench: Bench) -> Iterator[Line]:
    store = _store(bench)
    for size, folder in _folders(bench):
        with patch.dict(os.environ, _AVX2):
            loop = loop_costs(bench, "transformers_loop", folder)
            costs = predict_costs(bench, store, folder)
        for way, plain, (ours,) in zip(_WAYS, loop, costs, strict=True):
            yield beside(f"`predict` held to AVX2, {way}", size, plain, ours, 1.5)


def rounding(bench: Bench) -> Iterator[Line]:
    """What this processor's precision, and AVX2's int8, cost in accuracy."""
    if not bench.data or bench.quick:
        raise SkippedError("needs KGZSL_TEST_DATA, and a run without --quick")

    def top1(precision: str) -> float | None:
        side = "sides.ours:top1_without_photos"
        return bench.call(side, bench.scratch(), bench.data, precision, seconds=LONG)[0].amount

    exact, native = top1("float32"), top1("fastest")
    with patch.dict(os.environ, _AVX2):
        held = top1("fastest")
    for work, ours in [("Top-1", native), ("Top-1 held to AVX2", held)]:
        if exact is None or ours is None:
            raise SkippedError("a side failed")
        shown = f"{exact:.2f}%", f"{ours:.2f}%", f"{ours - exact:+.2f}"
        yield Line(f"{work}, against float32", "grocery and land", *shown, "over -0.5")


def prompts(bench: Bench) -> Iterator[Line]:
    root = _root(bench)
    store = bench.made("wordnet", root)
    inner, script = bench.call("sides.transformers_loop:names", store, bench.device, seconds=LONG)
    with bench.empty_cache():
        cli = bench.cli(bench.scratch(store), "train", "--device", bench.device, seconds=LONG)
    with bench.empty_cache():
        api, _ = bench.call("sides.ours:train_default", bench.scratch(store), seconds=LONG)
    for way, sides in zip(_WAYS, [(script, cli), (inner, api)], strict=True):
        yield beside(f"`train`, {way}", f"WordNet's {root}s", *sides, 1)


def nouns(bench: Bench) -> Iterator[Line]:
    """From an empty store to a first answer among all of WordNet's nouns, with no options."""
    store, photos = bench.scratch(), bench.made("photos", bench.data, 2 if bench.quick else 10, 0)
    root = ["--root", "feline"] if bench.quick else []
    steps = {
        "`load wordnet`": ["load", "wordnet", *root],
        "`train`": ["train"],
        "`predict`, 1 photo": ["predict", PHOTOS / "cat.jpg"],
        "Then `predict`, 10 photos": ["predict", photos],
        "Then `predict --explain`, 1 photo": ["predict", PHOTOS / "raccoon.jpg", "--explain"],
    }
    with bench.empty_cache():
        for work, command in steps.items():
            cost = bench.cli(store, *command, seconds=LONG)
            spent = f"{cost.processor:.0f} s of processor time"
            yield Line(work, "all nouns", "", str(cost), spent, "560 s to an answer, under 4 GB")


def _root(bench: Bench) -> str:
    return "feline" if bench.quick else "animal"


def _store(bench: Bench) -> Path:
    return bench.made("default_run", _root(bench))


def _folders(bench: Bench) -> Iterator[tuple[str, Path]]:
    for count in bench.sizes(100, 1000, 2):
        yield f"{count:,} photos", bench.made("photos", bench.data, count, 0)
