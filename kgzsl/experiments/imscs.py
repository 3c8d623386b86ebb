"""A run's impressive seen classes (IMSCs): X-ZSL's Figure 6 and Table 8."""

import random
from collections import Counter
from collections.abc import Iterable

from kgzsl._util.errors import KgzslError, some
from kgzsl.experiments.plots import bars, weight_map
from kgzsl.experiments.table import Table, share
from kgzsl.store import ClassRef, KnowledgeStore, Run


def imsc_weights(
    store: KnowledgeStore,
    classes: str | Iterable[str] = (),
    *,
    sample: int = 6,
    seed: int = 0,
    run: str | Run | None = None,
) -> Table:
    """The IMSCs of some unseen `classes`, or else of a random `sample`, with their weights."""
    trained = transferring_run(store, run)
    rows = [
        {
            "class": ref.id,
            "label": ref.label,
            "seen class": imsc.ref.id,
            "seen label": imsc.ref.label,
            "weight": imsc.weight,
        }
        for ref in chosen_unseen(trained, classes, sample, seed)
        for imsc in trained.imscs(ref.node)
    ]
    return Table("weights", rows, weight_map)


def imsc_counts(store: KnowledgeStore, *, run: str | Run | None = None) -> Table:
    """How many unseen classes have each number of IMSCs."""
    trained = transferring_run(store, run)
    trained.store.classes.lookups.expect(trained.unseen)
    counts = Counter(len(trained.imscs(node)) for node in trained.unseen)
    rows = [
        {"IMSCs": size, "classes": counts[size], "share": share(counts[size], counts.total())}
        for size in range(max(counts) + 1)
    ]
    draw = bars("Unseen classes by their number of IMSCs", "IMSCs", "share")
    return Table("counts", rows, draw, {"split": trained.split_hash})


def chosen_unseen(
    run: Run, classes: str | Iterable[str], sample: int | None, seed: int
) -> list[ClassRef]:
    """The named unseen classes of a run, or else a random `sample` of them, or else all."""
    if sample is not None and sample < 1:
        raise KgzslError(f"Cannot draw a sample of {sample} classes. Give a positive number.")
    refs = list(dict.fromkeys(map(run.find, [classes] if isinstance(classes, str) else classes)))
    if others := [ref for ref in refs if ref.node not in run.unseen]:
        raise KgzslError(
            f"{some(others)} is not unseen in the run {run.name}. Name unseen classes."
        )
    size = min(sample or len(run.unseen), len(run.unseen))
    return refs or list(map(run.store.classes.ref, random.Random(seed).sample(run.unseen, size)))


def transferring_run(store: KnowledgeStore, run: str | Run | None) -> Run:
    """A run that has IMSCs."""
    trained = Run(store, run)
    if not (trained.seen and trained.unseen):
        raise KgzslError(
            f"The run {trained.name} passes nothing from seen to unseen classes. "
            "Train one on photos of some of the classes."
        )
    return trained
