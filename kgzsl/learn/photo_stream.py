"""Read the seen classes' photos once, and note on the way what a task keeps of them."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import torch
from torch import Tensor

from kgzsl._util.errors import KgzslError, some
from kgzsl.datasets import Dataset
from kgzsl.learn.moments import Sampler
from kgzsl.learn.task import Task
from kgzsl.model.training_photos import TrainingPhotos, class_digests
from kgzsl.store import ClassRef


class PhotoStream:
    """Batches of features, and of their classes' positions in `Task.seen`."""

    def __init__(
        self, data: Dataset, named: Mapping[str, ClassRef], task: Task, backbone: str
    ) -> None:
        self._path = data.path
        self._seen = task.classes(task.seen)
        position = {ref: number for number, ref in enumerate(self._seen)}
        self._labels = {name: position[ref] for name, ref in named.items() if ref in position}
        self._batches = data.batches(self._labels, "train", backbone, task.device)
        self._sampler = Sampler(len(self._seen))
        self._sketches: list[TrainingPhotos] = []

    def __iter__(self) -> Iterator[tuple[Tensor, Tensor]]:
        keys, missing = class_digests(ref.node for ref in self._seen), set(self._labels.values())
        for features, names in self._batches:
            labels = torch.tensor([self._labels[name] for name in names])
            self._sampler.add(features, labels)
            self._sketches.append(TrainingPhotos.of(features, keys[labels]))
            missing -= set(labels.tolist())
            yield features, labels
        if empty := [self._seen[number] for number in sorted(missing)]:
            raise KgzslError(f"{self._path} has nothing to train {some(empty)} on. Add its photos.")

    def noted_in(self, task: Task) -> Task:
        """The task with a sample and sketches of the photos that have passed."""
        photos = TrainingPhotos.joined(self._sketches)
        return replace(task, sample=self._sampler.sample, training_photos=photos)
