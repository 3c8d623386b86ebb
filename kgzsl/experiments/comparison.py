"""Train several learners over several seeds, and set their scores side by side."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean, stdev
from tempfile import TemporaryDirectory

from kgzsl._util.paths import StrPath
from kgzsl._util.progress import log
from kgzsl.experiments.bench import Bench
from kgzsl.experiments.experiment import Entrant, Experiment
from kgzsl.experiments.plots import spreads
from kgzsl.experiments.table import Row, Table
from kgzsl.store import KnowledgeStore


class Comparison(Table):
    """A row for each learner, test set and figure. People get one for each learner."""

    def _readable_rows(self) -> Sequence[Row]:
        lines: dict[str, dict[str, str]] = defaultdict(dict)
        for row in self.rows:
            column = row["test"] + ("" if row["figure"] == "accuracy" else f" {row['figure']}")
            lines[row["learner"]][column] = _cell(row)
        splits = {row["learner"]: row["split"] for row in self.rows}
        return [{"learner": name, **cells, "split": splits[name]} for name, cells in lines.items()]


def compare(
    store: KnowledgeStore,
    experiment: Experiment,
    *,
    features_dir: StrPath | None = None,
    device: str = "auto",
) -> Comparison:
    """Run an experiment on a temporary copy of the store, or on the new one that it loads.

    The features of folders of photos are extracted once, and kept if there is a `features_dir`.
    """
    experiment.check()
    with TemporaryDirectory(prefix="kgzsl-compare-") as scratch:
        bench = Bench(store, experiment, Path(scratch), Path(features_dir or scratch), device)
        rows = [row for each in experiment.entrants for row in _rows(bench, each, experiment.seeds)]
    method = (
        "In percent: the mean and the standard deviation over the seeds "
        f"{', '.join(map(str, experiment.seeds))}. A test set's name alone heads its accuracy."
    )
    return Comparison("comparison", rows, spreads, note=f"{method} {experiment.note}".strip())


def _rows(bench: Bench, entrant: Entrant, seeds: Sequence[int]) -> Iterator[Row]:
    scores: dict[tuple[str, str], list[float]] = defaultdict(list)
    for seed in seeds:
        run = bench.train(entrant, seed)
        figures = bench.measure(run)
        shown = (f"{' '.join(key)} {v:.1%}" for key, v in figures.items() if v is not None)
        log.info("%s, seed %d: %s", entrant.label, seed, ", ".join(shown))
        for key, value in figures.items():
            scores[key] += [] if value is None else [value]
    for (test, figure), values in scores.items():
        published = entrant.published.get(test, {}).get(figure)
        yield {
            "learner": entrant.label,
            "model": entrant.model,
            "test": test,
            "figure": figure,
            "mean": fmean(values) if values else None,
            "sd": stdev(values) if len(values) > 1 else None,
            "runs": len(values),
            "published": None if published is None else round(published / 100, 6),
            "split": run.split_hash,
        }


def _cell(row: Row) -> str:
    mean = "-" if row["mean"] is None else f"{100 * row['mean']:.1f}"
    spread = "" if row["sd"] is None else f" ± {100 * row['sd']:.1f}"
    published = "" if row["published"] is None else f" (published {100 * row['published']:g})"
    return mean + spread + published
