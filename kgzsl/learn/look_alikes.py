"""Find each class's look-alikes: the classes whose classifiers are nearest to its own."""

from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import chain, islice, takewhile

import torch
from pyoxigraph import NamedNode
from torch import Tensor
from torch.nn.functional import normalize

from kgzsl._util.traversal import grouped, reachable
from kgzsl.learn.task import Task
from kgzsl.store.categories import is_only_a_category
from kgzsl.store.runs import LOOK_ALIKES

# Under 1% of the pairs of general nouns from different themes reach this, with SigLIP 2 or CLIP.
_LEAST_COSINE = 0.3
_SHORTLIST = 16  # nearly always enough, though ancestors and descendants are passed over
_EXACT_UP_TO = 6000  # classes. Comparing all pairs of 80,000 would take minutes
_CELL = 256  # beyond that, classes are grouped in cells of about this many
_CELLS_EACH = 6  # and each class can be found from this many of the cells nearest to it
_BLOCK = 512  # rows that are compared at once, which bounds the memory


def look_alike_pairs(task: Task, vectors: Tensor) -> dict[tuple[NamedNode, NamedNode], float]:
    """Each class with its nearest few, and their cosine. `vectors` has a row for each class.

    A class that is near no other has none, and neither has one that is only a category.
    """
    nodes, classes = task.nodes.tolist(), task.hierarchy.classes
    parents, categories = task.hierarchy.parent_ids(), _categories(task)

    @lru_cache(_EXACT_UP_TO)
    def lineage(row: int) -> set[int]:
        return reachable([nodes[row]], parents.get)

    pairs = {}
    for row, others in nearest(vectors):
        if row in categories:
            continue
        unrelated = (
            (other, cosine)
            for other, cosine in takewhile(lambda near: near[1] >= _LEAST_COSINE, others)
            if other not in categories
            if nodes[other] not in lineage(row) and nodes[row] not in lineage(other)
        )
        for other, cosine in islice(unrelated, LOOK_ALIKES):
            first, second = (classes[n].node for n in sorted([nodes[row], nodes[other]]))
            pairs[first, second] = round(cosine, 4)
    return pairs


def _categories(task: Task) -> set[int]:
    """The rows of the classes that are only categories."""
    nodes = [ref.node for ref in task.hierarchy.classes]
    rows = {nodes[n]: row for row, n in enumerate(task.nodes.tolist())}
    links = zip(*task.hierarchy.parents.nonzero(), strict=True)
    children = grouped((nodes[parent], nodes[child]) for child, parent in links)
    below = partial(reachable, targets=children.get)

    def is_category(node: NamedNode) -> bool:
        members = [child for child in children.get(node, ()) if child in rows]
        has_photos = rows[node] < len(task.seen)
        return is_only_a_category(task.store.classes, node, members, has_photos, below)

    return {row for node, row in rows.items() if is_category(node)}


def nearest(vectors: Tensor) -> Iterator[tuple[int, Iterator[tuple[int, float]]]]:
    """Each row, and the rows near it with their cosines: the nearest first, itself among them."""
    for rows, candidates in _cells(vectors):
        theirs = normalize(vectors[candidates])
        for block in rows.split(_BLOCK):
            cosines = normalize(vectors[block]) @ theirs.T
            best, places = cosines.topk(min(_SHORTLIST, len(theirs)))
            shortlists = map(zip, candidates[places].tolist(), best.tolist())
            for row, shortlist, own in zip(block.tolist(), shortlists, cosines, strict=True):
                yield row, chain(shortlist, _beyond_shortlist(own, candidates))


def _beyond_shortlist(cosines: Tensor, candidates: Tensor) -> Iterator[tuple[int, float]]:
    ranked, places = (each[_SHORTLIST:] for each in cosines.sort(descending=True))
    yield from zip(candidates[places].tolist(), ranked.tolist(), strict=True)


def _cells(vectors: Tensor) -> Iterator[tuple[Tensor, Tensor]]:
    """Groups of rows, each with the rows to compare them with: an inverted file, by k-means."""
    everything = torch.arange(len(vectors))
    if len(vectors) <= _EXACT_UP_TO:
        yield everything, everything
        return
    sample = normalize(vectors[::8])
    centres = sample[:: _CELL // 8]
    for _ in range(4):
        centres = normalize(centres.index_add(0, (sample @ centres.T).argmax(dim=1), sample))
    cells = torch.cat([(b @ centres.T).topk(_CELLS_EACH).indices for b in vectors.split(_BLOCK)])
    for cell in cells[:, 0].unique():
        yield everything[cells[:, 0] == cell], everything[(cells == cell).any(dim=1)]
