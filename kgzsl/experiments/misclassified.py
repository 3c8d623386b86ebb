"""Where wrong predictions go in the generalized setting: X-ZSL's Table 7."""

from collections import Counter

from kgzsl._util.paths import StrPath
from kgzsl.classify.evaluation import Trial
from kgzsl.experiments.plots import bars
from kgzsl.experiments.table import Table, share
from kgzsl.model.scoring import true_ranks
from kgzsl.store import KnowledgeStore, Run


def error_sources(
    store: KnowledgeStore,
    data: StrPath,
    *,
    labels: StrPath | None = None,
    run: str | Run | None = None,
    device: str = "auto",
) -> Table:
    """For misclassified photos of seen and of unseen classes: which side they were taken for."""
    trial = Trial(Run(store, run), data, labels, generalized=True)
    sides = ["seen" if trial.run.is_seen(ref.node) else "unseen" for ref in trial.candidates]
    photos: Counter[str] = Counter()
    mistakes: Counter[tuple[str, str]] = Counter()
    for features, truths in trial.batches(device):
        scores = trial.scorer(features)
        wrong = true_ranks(scores, truths) > 1
        rivals = scores.scatter(1, truths[:, None], -float("inf")).argmax(dim=1)
        photos.update(sides[truth] for truth in truths)
        mistakes.update(
            (sides[a], sides[b]) for a, b in zip(truths[wrong], rivals[wrong], strict=True)
        )

    def row(side: str) -> dict[str, object]:
        wrong = mistakes[side, "seen"] + mistakes[side, "unseen"]
        return {
            "true class": side,
            "photos": photos[side],
            "misclassified": wrong,
            "taken for seen": share(mistakes[side, "seen"], wrong),
            "taken for unseen": share(mistakes[side, "unseen"], wrong),
        }

    draw = bars("Misclassified photos", "true class", "taken for seen", "taken for unseen")
    return Table("errors", [row("seen"), row("unseen")], draw, {"split": trial.run.split_hash})
