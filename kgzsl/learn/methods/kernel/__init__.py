"""Kernel ridge regression from class knowledge to the seen classifiers.

An unseen classifier is exactly a weighted sum of seen ones, so the impressive seen classes are
the model itself. The kernel's settings are fitted to held-out seen classes, in closed form.
"""

from collections import Counter
from collections.abc import Mapping, Sequence, Set
from dataclasses import replace

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from kgzsl._util.errors import KgzslError
from kgzsl.learn.loop import fit_logs
from kgzsl.learn.methods.kernel.distances import KINDS, Distance, ancestor_sets, distances
from kgzsl.learn.methods.kernel.mixtures import balanced_boost, held_out, unit
from kgzsl.learn.registry import register
from kgzsl.learn.task import Fit, Task
from kgzsl.model.mixture import MixtureModel
from kgzsl.store.runs import Setting

_FOLDS = 5
_SUBTREE = 4  # the most seen classes that are held out together as relatives
_MOST_TUNED = 500  # seen classes that the settings are fitted on
_CHUNK = 2048
_DERIVATION = "The weights of the seen classifiers whose sum is the unseen classifier."


@register("kernel", needs="any of hierarchy, text, attributes")
def kernel(task: Task, steps: int = 30, knowledge: str = "all", smoothing: float = 0.0) -> Fit:
    """Each unseen classifier is a weighted sum of seen ones, by kernel ridge regression."""
    kinds = _chosen(distances(task), knowledge)
    overlaps = task.classifiers @ task.classifiers.T
    sample = torch.randperm(len(task.seen))[:_MOST_TUNED]
    lineages = ancestor_sets(task)
    folds = _folds([lineages[row] for row in sample.tolist()])
    among_sample = _measure(kinds, sample, task.device)[:, sample]
    sample_overlaps = overlaps[sample][:, sample].double()
    model = Kernel(among_sample.mean(dim=(0, 1)))
    loss = _tune(model, among_sample, sample_overlaps.to(task.device), folds, steps)
    boost = balanced_boost(
        model.inverse(among_sample).detach().cpu(), sample_overlaps, folds, smoothing
    )
    found = {
        "held_out_loss": loss,
        "unseen_boost": boost,
        **model.describe(list(kinds)),
    }
    weights = _regress(task, kinds, model, overlaps)
    mixture = replace(task.mixture(weights), refittable=True)
    return Fit(weights, _DERIVATION, found=found, model=mixture)


def refit(task: Task, settings: Mapping[str, Setting], earlier: MixtureModel) -> Fit:
    """Fit to the store's present knowledge, with the settings that an earlier run chose."""
    kinds = {name: kind for name, kind in distances(task).items() if f"{name}_rate" in settings}
    if not kinds:
        raise KgzslError(
            "The knowledge that the run was trained on has left the store. Train again."
        )
    model = Kernel.restore(settings, list(kinds))
    weights = _regress(task, kinds, model, earlier.overlaps)
    return Fit(weights, _DERIVATION, model=replace(earlier, mixtures=weights))


class Kernel(nn.Module):
    """One exponential of each distance, and one of all distances together, in a weighted sum.

    The parameters are logarithms. `typical` gives each distance its unit.
    """

    def __init__(self, typical: Tensor) -> None:
        super().__init__()
        self.units = typical.clamp(min=1e-6).double()
        self.rate = nn.Parameter(torch.zeros_like(self.units))
        self.joint_rate = nn.Parameter(torch.zeros_like(self.units))
        self.weight = nn.Parameter(torch.zeros_like(self.units))
        self.ridge = nn.Parameter(self.units.new_tensor(-1.0))

    def forward(self, distances: Tensor) -> Tensor:
        scaled = distances / self.units
        alone = torch.exp(-scaled * self.rate.exp()) @ self.weight.exp()
        return alone + torch.exp(-scaled @ self.joint_rate.exp())

    def inverse(self, among_seen: Tensor) -> Tensor:
        identity = torch.eye(len(among_seen), device=among_seen.device)
        return torch.linalg.inv(self(among_seen) + self.ridge.exp() * identity)

    def describe(self, kinds: list[str]) -> dict[str, float]:
        """The parameters as settings, for distances in their own units."""
        values = {
            "weight": self.weight.exp(),
            "rate": self.rate.exp() / self.units,
            "joint_rate": self.joint_rate.exp() / self.units,
        }
        return {"ridge": self.ridge.exp().item()} | {
            f"{kind}_{name}": value
            for name, row in values.items()
            for kind, value in zip(kinds, row.tolist(), strict=True)
        }

    @classmethod
    def restore(cls, settings: Mapping[str, Setting], kinds: list[str]) -> "Kernel":
        model = cls(torch.ones(len(kinds)))
        for name, parameter in model.named_parameters():
            value = settings[name] if name == "ridge" else [settings[f"{k}_{name}"] for k in kinds]
            parameter.data = torch.tensor(value, dtype=torch.float64).log()
        return model


def _chosen(kinds: dict[str, Distance], knowledge: str) -> dict[str, Distance]:
    wanted = KINDS if knowledge == "all" else [name.strip() for name in knowledge.split("+")]
    chosen = {name: kind for name, kind in kinds.items() if name in wanted}
    if not chosen or set(wanted) - set(KINDS):
        raise KgzslError(
            f"Cannot use the knowledge {knowledge!r}. Give all, or some of {'+'.join(kinds)}."
        )
    return chosen


def _measure(kinds: Mapping[str, Distance], rows: Tensor, device: torch.device) -> Tensor:
    return torch.stack([kind(rows) for kind in kinds.values()], dim=-1).to(device)


@torch.no_grad()
def _regress(task: Task, kinds: Mapping[str, Distance], model: Kernel, overlaps: Tensor) -> Tensor:
    seen = len(task.seen)
    inverse = model.inverse(_measure(kinds, torch.arange(seen), task.device))
    chunks = torch.arange(seen, len(task.nodes)).split(_CHUNK)
    weights = (model(_measure(kinds, rows, task.device)) @ inverse for rows in chunks)
    return torch.cat([unit(chunk.float().cpu(), overlaps) for chunk in weights])


def _tune(
    model: Kernel, among_seen: Tensor, overlaps: Tensor, folds: Sequence[Tensor], steps: int
) -> float:
    """Fit the kernel so that it predicts held-out seen classifiers, and tells them apart."""

    def fold_loss(inverse: Tensor, fold: Tensor) -> Tensor:
        cosines = overlaps[fold] @ held_out(inverse, overlaps, fold).T  # true by predicted
        confusion = cross_entropy(20 * cosines, torch.arange(len(fold), device=cosines.device))
        return len(fold) * (confusion + 5 * (1 - cosines.diagonal().mean()))

    def loss() -> Tensor:
        inverse = model.inverse(among_seen)
        # The penalty keeps the settings near their defaults where there are few seen classes.
        penalty = torch.cat([p.flatten() for p in model.parameters()]).square().sum() / 2
        return sum((fold_loss(inverse, fold) for fold in folds), penalty) / (2 * len(overlaps))

    return fit_logs(list(model.parameters()), loss, steps)


def _folds(lineages: Sequence[Set[int]]) -> list[Tensor]:
    """Partition the classes into folds twice: one by one, and as whole small subtrees.

    The second partition matters because unseen classes often have no seen sibling.
    """
    sizes = Counter(node for lineage in lineages for node in lineage)
    subtrees = [
        max(((sizes[node], node) for node in lineage if sizes[node] <= _SUBTREE), default=(0, row))
        for row, lineage in enumerate(lineages)
    ]
    numbers = {subtree: number for number, subtree in enumerate(dict.fromkeys(subtrees))}
    partitions = [torch.arange(len(lineages)), torch.tensor([numbers[tree] for tree in subtrees])]
    folds = [
        torch.where(partition % _FOLDS == fold)[0]
        for partition in partitions
        for fold in range(_FOLDS)
    ]
    return [fold for fold in folds if 0 < len(fold) < len(lineages)]
