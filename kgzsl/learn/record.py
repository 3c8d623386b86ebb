"""Turn what a learner found into what the store keeps."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version

from pyoxigraph import NamedNode
from torch import Tensor

from kgzsl._util.errors import KgzslError
from kgzsl.learn.assembly import assemble
from kgzsl.learn.look_alikes import look_alike_pairs
from kgzsl.learn.task import Fit, Task
from kgzsl.model.base import Model
from kgzsl.model.shortlist import ShortlistModel
from kgzsl.model.training_photos import class_digests
from kgzsl.store import ClassRef, Imsc
from kgzsl.store.knowledge import Knowledge
from kgzsl.store.run_facts import RUN_FACTS, RunFacts
from kgzsl.store.runs import RunRecord, Setting
from kgzsl.store.staleness import Basis

_MOST_IMSCS = 4
_MIN_WEIGHT = 0.01  # the paper's threshold
_MIN_SHARE_OF_TOP = 0.3
_PACKAGES = [
    "kgzsl",
    "torch",
    "dgl",
    "timm",
    "transformers",
    "open-clip-torch",
    "sentence-transformers",
    "pyoxigraph",
]


def record(task: Task, fit: Fit, options: Mapping[str, Setting]) -> RunRecord:
    fitted = dict(fit.found) | ({"shrinkage": task.whitening.shrinkage} if task.whitening else {})
    model, shares = assemble(task, fit, {**options, **fitted})
    seen, arrays = task.classes(task.seen), model.arrays()
    if not all(array.isfinite().all() for array in arrays.values()):
        raise KgzslError("Training diverged. Lower the learning rate, or use the default settings.")
    if task.training_photos:
        arrays |= task.training_photos.arrays()
    if task.moments:
        arrays |= task.moments.arrays(class_digests(ref.node for ref in seen))
    unseen = task.classes(task.unseen)
    nodes = [[ref.node for ref in part] for part in (seen, unseen)]
    return RunRecord(
        sources=[graph for graph in task.store.info() if graph.kind == "source"],
        basis=Basis.now(task.store, Knowledge(task.store, options, model.kind, *nodes)),
        options=options,
        fitted={name: value for name, value in fitted.items() if name not in options},
        versions=dict(_versions()),
        seen=seen,
        unseen=unseen,
        imscs=impressive_seen_classes(shares, seen),
        look_alikes=_look_alikes(task, model),
        decisive=fit.decisive,
        derivation=fit.derivation,
        model_kind=model.kind,
        arrays={name: array.detach().cpu().numpy() for name, array in arrays.items()}
        | {RUN_FACTS: RunFacts.read(task.store, nodes[0] + nodes[1], model.kind).pack()},
    )


def impressive_seen_classes(shares: Tensor, seen: Sequence[ClassRef]) -> list[list[Imsc]]:
    """The weightiest seen class of each row, and those that come near it."""
    if not seen:
        return [[] for _ in shares]
    weights, columns = shares.topk(min(_MOST_IMSCS, len(seen)))
    keep = (weights > _MIN_WEIGHT) & (weights >= _MIN_SHARE_OF_TOP * weights[:, :1])
    counts = keep.sum(dim=1).clamp(min=1).tolist()
    return [
        [Imsc(seen[column], round(weight, 4)) for column, weight in zip(*top, strict=True)][:count]
        for count, *top in zip(counts, columns.tolist(), weights.tolist(), strict=True)
    ]


def _look_alikes(task: Task, model: Model) -> dict[tuple[NamedNode, NamedNode], float]:
    pairs = look_alike_pairs(task, model.class_vectors().detach().float().cpu())
    most = 0.99 if isinstance(model, ShortlistModel) else 1.0  # equal estimates prove no equality
    return {pair: min(cosine, most) for pair, cosine in pairs.items()}


def _versions() -> Iterator[tuple[str, str]]:
    for package in _PACKAGES:
        with suppress(PackageNotFoundError):  # as DGL may be
            yield package, version(package)
