"""Measure kgzsl beside plain alternatives. docs/performance.md describes the rows."""

import json
import os
import platform
import re
import shutil
import sys
import time
from collections.abc import Iterable, Iterator
from dataclasses import astuple
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import psutil

from benchmarks import rows
from benchmarks.bench import Bench, SkippedError
from benchmarks.default_backbone import avx2, default, gpu, nouns, prompts, rounding
from benchmarks.limits import attributes, limits
from benchmarks.measure import GB
from benchmarks.scale import rdf, scale
from benchmarks.serving import serve

ROWS = {
    row.__name__.replace("_", "-"): row
    for row in [
        *[default, gpu, avx2, rounding, prompts, nouns, serve],
        *[rows.epochs, rows.train, rows.predict, rows.photos_12mp, rows.accuracy],
        *[rows.wordnet, rows.explain, rows.cold, rows.dbpedia, rdf, attributes, limits, scale],
    ]
}
_ON_GPU = ["gpu", "prompts", "epochs"]
_HEADER = [["Work", "Size", "Baseline", "kgzsl", "Result", "Target"], ["---"] * 6]


@click.command(help=__doc__, context_settings={"show_default": True})
@click.argument("names", nargs=-1, type=click.Choice(list(ROWS)))
@click.option("--quick", is_flag=True, help="Tiny inputs, whose results are not kept.")
@click.option("--device", type=click.Choice(["cpu", "cuda"]), default="cpu")
@click.option("--memory", default=8.0, help="The most that a process may take, in GB.")
@click.option("--work", type=Path, help="A folder that keeps the inputs between runs.")
@click.option("--results", type=Path, default=Path(__file__).with_name("results.json"))
@click.option("--show", is_flag=True, help="Print the saved results, and measure nothing.")
def main(names, quick, device, memory, work, results, show):
    saved = json.loads(results.read_text()) if results.exists() else {}
    if show:
        for machine in dict.fromkeys(row["hardware"] for row in saved.values()):
            _table(
                machine, (x for r in saved.values() if r["hardware"] == machine for x in r["lines"])
            )
    else:
        with TemporaryDirectory() as temporary:
            folder = (work or Path(temporary)).resolve() / ("quick" if quick else "full")
            folder.mkdir(parents=True, exist_ok=True)
            data = os.environ.get("KGZSL_TEST_DATA")
            bench = Bench(
                folder, Path(data).resolve() if data else None, device, quick, memory * GB
            )
            machine = _hardware(bench)

            def lines() -> Iterator[tuple[str, ...]]:
                for name in names or (ROWS if device == "cpu" else _ON_GPU):
                    measured = yield from _measure(bench, name)
                    if measured and not quick:
                        saved[f"{name} on {device}"] = {"hardware": machine, "lines": measured}
                        results.write_text(json.dumps(saved, indent=1) + "\n")

            _table(machine, lines())
    if not any(name.endswith("cuda") for name in saved) and device == "cpu":
        print("The GPU rows were not measured. Run: python -m benchmarks --device cuda")


def _measure(bench: Bench, name: str):
    """Yield a row's lines as they come, and return them all."""
    start, lines = time.perf_counter(), []
    try:
        for line in map(astuple, ROWS[name](bench)):
            lines.append(line)
            yield line
    except SkippedError as reason:
        yield name, "", "", f"skipped: {reason}", "none", ""
    shutil.rmtree(bench.folder / "scratch", ignore_errors=True)
    print(f"{name} took {time.perf_counter() - start:.0f} s with its inputs", file=sys.stderr)
    return lines


def _table(machine: str, lines: Iterable[Iterable[str]]) -> None:
    print(f"{machine}\n")
    for part in (_HEADER, lines):
        for cells in part:
            print(f"| {' | '.join(cells)} |", flush=True)
    print()


def _hardware(bench: Bench) -> str:
    info = Path("/proc/cpuinfo").read_text() if sys.platform == "linux" else ""
    named = re.search(r"model name\s*: (.*)", info)
    parts = [
        f"{named[1] if named else platform.machine()}, {os.cpu_count()} cores",
        *(["AVX-512 BF16"] if "avx512_bf16" in info else []),
        f"{psutil.virtual_memory().total / GB:.0f} GB",
        f"Python {platform.python_version()}, torch {version('torch')}",
        "real data" if bench.data else "no KGZSL_TEST_DATA, so drawn photos and derived splits",
    ]
    if bench.device == "cuda":
        gpu = bench.python("-c", "import torch; print(torch.cuda.get_device_name())")
        if gpu.failure:
            raise click.ClickException("torch finds no GPU on this machine. Leave out --device.")
        parts.insert(0, gpu.output.strip())
    return ", ".join(parts)


if __name__ == "__main__":
    main()
