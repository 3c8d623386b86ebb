"""Set an experiment up in a scratch folder, and train and test its learners there."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any

import kgzsl
from kgzsl import defaults
from kgzsl._util.errors import KgzslError
from kgzsl._util.progress import log
from kgzsl._util.render import csv_text
from kgzsl.datasets import open_dataset
from kgzsl.experiments.experiment import FIGURES, GENERALIZED, MEAN, Entrant, Experiment
from kgzsl.experiments.features import FeatureFolder
from kgzsl.experiments.splits import DERIVED
from kgzsl.learn.problem import Problem
from kgzsl.store import KnowledgeStore, Run
from kgzsl.store.class_lists import read_class_list
from kgzsl.store.runs import NEVER_TRAINED_ON, unseen_meaning
from kgzsl.store.splits import read_split, split_names
from kgzsl.store.vocab import wordnet_node

_RUN = "comparison"  # each run replaces the one before, so the scratch store stays small


class Bench:
    """A copy of the user's store, or else the new store that the experiment loads."""

    def __init__(
        self,
        store: KnowledgeStore,
        experiment: Experiment,
        scratch: Path,
        features_dir: Path,
        device: str,
    ) -> None:
        self._experiment = experiment
        self._scratch = scratch
        self._features = FeatureFolder(features_dir, device)
        self._device = device
        self._backbone = cache(self._backbone_of)
        if experiment.loads:
            self._store = KnowledgeStore(scratch / "store")
            self._store.queries = store.queries
        else:
            self._store = store.copy_to(scratch / "store")
        for source, options in experiment.loads:
            self._load(source, **options)
        self._split = self._classes()

    def train(self, entrant: Entrant, seed: int) -> Run:
        options = {**entrant.training, **self._split, **entrant.settings}
        if data := options.pop("data", None):
            options["features"] = self._features.features(data, self._backbone(data))
            options["labels"] = options.get("labels") or self._labels_for(options["features"])
        backbone = self._backbone(options.get("features"))
        options["backbone"] = None if backbone == defaults.UNKNOWN_BACKBONE else backbone
        options["device"] = self._device
        return kgzsl.train(self._store, entrant.model, run=_RUN, seed=seed, **options)

    def measure(self, run: Run) -> dict[tuple[str, str], float | None]:
        """The figures by test set and name, with the mean accuracy of several test sets."""
        figures: dict[tuple[str, str], float | None] = {}
        for test in self._experiment.tests:
            names = self._experiment.figures_of(test)
            data = self._features.features(test.data, run.backbone)
            labels = test.labels or self._labels_for(data)
            results = {
                generalized: kgzsl.evaluate(
                    self._store, data, labels=labels, generalized=generalized, run=run.name
                )
                for generalized in {name in GENERALIZED for name in names}
            }
            figures |= {(test.name, n): FIGURES[n](results[n in GENERALIZED]) for n in names}
        accuracies = [value or 0 for (_, name), value in figures.items() if name == "accuracy"]
        return figures | ({(MEAN, "accuracy"): fmean(accuracies)} if len(accuracies) > 1 else {})

    def _backbone_of(self, data: Path | None) -> str:
        name = Problem(backbone=self._experiment.backbone, data=data).backbone_name
        is_loose = name != defaults.UNKNOWN_BACKBONE and unseen_meaning(name) != NEVER_TRAINED_ON
        if is_loose and self._experiment.strict:
            raise KgzslError(
                f"{name} may have been trained on the unseen classes, which the papers' protocol "
                f"forbids. Use a backbone such as {defaults.PAPERS_BACKBONE}, or write "
                "`strict = false` in the experiment's file."
            )
        return name

    def _load(self, source: str, path: Path | None = None, **options: Any) -> None:
        synsets = [name for name, meant in self._experiment.names.items() if wordnet_node(meant)]
        if source == "attributes" and synsets:
            options.setdefault("labels", self._labels(synsets))
        loader = getattr(kgzsl, f"load_{source}")
        paths = [path] if path else []
        log.info("%s", loader(self._store, *paths, **options))

    def _classes(self) -> dict[str, Any]:
        """The `seen` and `unseen` arguments of `train`."""
        split = self._experiment.split
        if "name" not in split:
            return {
                side: list(map(self._meant, read_class_list(file))) for side, file in split.items()
            }
        name, backbone = split["name"], self._experiment.backbone or defaults.PAPERS_BACKBONE
        if name in DERIVED and name not in split_names(self._store):
            log.info("%s", DERIVED[name](self._store, backbone=backbone))
        return dict(zip(["seen", "unseen"], read_split(self._store, name), strict=True))

    def _labels_for(self, data: Path) -> Path | None:
        return self._labels(open_dataset(data).names) if self._experiment.names else None

    def _labels(self, names: Iterable[str]) -> Path:
        """A table of labels that applies the experiment's `names`. It replaces the one before."""
        file = self._scratch / "names.csv"
        rows = [[name, self._meant(name)] for name in names]
        file.write_text(csv_text(["name", "wnid"], rows), encoding="utf-8")
        return file

    def _meant(self, name: str) -> str:
        return self._experiment.names.get(name, name)
