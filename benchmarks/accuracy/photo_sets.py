"""The photo sets as features, and stores that hold their classes."""

import csv
import random
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import normalize

import kgzsl
from kgzsl.datasets import open_dataset
from kgzsl.encoders.texts import embed_prompts
from kgzsl.experiments.features import FeatureFolder
from kgzsl.store import ClassRef, KnowledgeStore

LABELS = {"caltech": "caltech-classes.tsv", "cub": "cub-wordnet-classes.tsv"}


@dataclass(frozen=True)
class Photos:
    """Unit features, and each row's class."""

    features: Tensor
    truths: list[ClassRef]

    @property
    def classes(self) -> list[ClassRef]:
        return list(dict.fromkeys(self.truths))

    def of(self, classes: list[ClassRef]) -> "Photos":
        rows = [row for row, ref in enumerate(self.truths) if ref in classes]
        return Photos(self.features[rows], [self.truths[row] for row in rows])

    def accuracy(self, scores: Tensor, candidates: list[ClassRef]) -> float:
        """Top-1 in %, as the mean over classes."""
        truths = torch.tensor([candidates.index(ref) for ref in self.truths])
        hits = (scores.argmax(dim=1) == truths).float()
        return 100 * torch.stack([hits[truths == c].mean() for c in truths.unique()]).mean().item()


class PhotoSets:
    """`data` is the folder of real data. Features are kept in `kept`, and stores in `scratch`."""

    def __init__(self, data: Path, backbone: str, kept: Path, scratch: Path) -> None:
        self.folder = data / "photos"
        self.backbone = backbone
        self._kept = kept
        self._scratch = scratch
        self.store = cache(self._store)
        self.file = cache(self._file)

    def _file(self, name: str) -> Path:
        kept = FeatureFolder(self._kept / Path(name).parent, "auto")
        return kept.features(self.folder / name, self.backbone)

    def labels(self, name: str) -> Path | None:
        return self.folder / LABELS[name] if name in LABELS else None

    def photos(self, name: str, store: KnowledgeStore) -> Photos:
        data = open_dataset(self.file(name))
        classes = data.classes(self.labels(name), store.find)
        rows, names = zip(*data.batches(classes, "test", "", torch.device("cpu")), strict=True)
        return Photos(normalize(torch.cat(rows)), [classes[n] for part in names for n in part])

    def plain(self, photos: Photos, candidates: list[ClassRef]) -> Tensor:
        """The cosines to "a photo of a NAME."."""
        texts = [f"a photo of a {ref.label}." for ref in candidates]
        return photos.features @ embed_prompts(texts, self.backbone, torch.device("cpu")).T

    def train(self, store: KnowledgeStore, **options: object) -> kgzsl.Run:
        return kgzsl.train(store, backbone=self.backbone, run="measured", **options)

    def _store(self, name: str, shuffle: int | None = None) -> KnowledgeStore:
        """With a seed to `shuffle` by, the leaves' parents and descriptions go to other leaves."""
        if name in ("animals", "nouns"):
            store = KnowledgeStore(self._scratch / name)
            kgzsl.load_wordnet(store, root="animal" if name == "animals" else ())
            return store
        with (self.folder / name / "taxonomy.csv").open(encoding="utf-8") as file:
            rows = list(csv.DictReader(file))
        parents, dice = {row["parent"] for row in rows}, random.Random(shuffle)
        leaves = [row for row in rows if row["name"] not in parents]
        for column in ["parent", "description"] if shuffle is not None else ():
            values = dice.sample([leaf[column] for leaf in leaves], len(leaves))
            for leaf, value in zip(leaves, values, strict=True):
                leaf[column] = value
        return self.listed(f"{name}-{shuffle}", rows)

    def listed(self, name: str, rows: list[dict[str, str]]) -> KnowledgeStore:
        """A new store with a taxonomy of these rows."""
        store, table = KnowledgeStore(self._scratch / name), self._scratch / f"{name}.csv"
        with table.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([rows[0].keys(), *(row.values() for row in rows)])
        kgzsl.load_taxonomy(store, table)
        return store
