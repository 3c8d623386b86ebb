"""The steps at full scale, each a whole process that must stay under 4 GB."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.bench import LONG, Bench
from benchmarks.limits import judged
from benchmarks.rows import Line
from kgzsl.defaults import PAPERS_BACKBONE


def scale(bench: Bench) -> Iterator[Line]:
    store, device = bench.scratch(), ["--device", bench.device]
    root = ["--root", "feline"] if bench.quick else []
    unseen = [] if bench.quick else ["--unseen", bench.made("unseen_list", bench.data)]
    count = 2 if bench.quick else 100
    photos = bench.made("photos", bench.data, count, 0)
    size = "felines" if bench.quick else "1,000 seen and 20,842 unseen classes"
    steps = {
        "`load wordnet`, with text": ["load", "wordnet", *root],
        "`train`": ["train", "--model", "kernel", *unseen, *device],
        f"`predict`, {count} photos": ["predict", photos, *device],
        "`explain --all`": ["explain", "--all"],
        "`explain` of one class": ["explain", "wildcat.n.03"],
        "`azsl-d`, 3 epochs": ["train", "--model", "azsl-d", "--epochs", 3, *unseen, *device],
    }
    with bench.empty_cache():
        for work, command in steps.items():
            is_load = command[0] == "load" and not bench.quick
            yield _step(bench, work, "all nouns" if is_load else size, store, *command)
    for rows in bench.sizes(10**5, 10**6, 5000):
        store, size = bench.scratch(bench.animals()), f"{rows:,} rows of 32"
        files = bench.made("feature_rows", bench.animals(), rows)
        features = ["--features", files / "seen.safetensors"]
        yield _step(bench, "`train --features`", size, store, "train", *features, *device)
        yield _step(bench, "`evaluate`", size, store, "evaluate", files / "unseen.safetensors")

    for count in bench.sizes(1000, 10_000, 2):
        folder = bench.made("class_folder", bench.data, count)
        embed = ["embed", folder, bench.scratch().with_suffix(".safetensors"), *device]
        embed += ["--backbone", PAPERS_BACKBONE]
        yield _step(bench, "`embed`", f"{count:,} photos", store, *embed)


def rdf(bench: Bench) -> Iterator[Line]:
    """Memory must not grow with the file."""
    for triples in bench.sizes(10**6, 10**7, 100):
        file = bench.made("rdf_file", triples) / "classes.ttl"
        cost = bench.cli(bench.scratch(), "load", "rdf", file, seconds=4 * LONG)
        yield judged("`load rdf`", f"{triples:,} triples", cost, limit=1)


def _step(bench: Bench, work: str, size: str, store: Path, *command: object) -> Line:
    return judged(work, size, bench.cli(store, *command, seconds=LONG))
