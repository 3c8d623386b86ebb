"""How far classes are from the seen classes, by each kind of knowledge in the store."""

import re
from collections.abc import Callable, Hashable, Sequence, Set
from functools import cache

import numpy as np
import torch
from scipy.sparse import identity
from torch import Tensor
from torch.nn.functional import normalize

from kgzsl._util.traversal import grouped, reachable
from kgzsl.learn.attributes import attribute_table, centred
from kgzsl.learn.task import Task
from kgzsl.store.facts import word_tables

# From positions in `Task.nodes` to a row of distances for each, one for each seen class.
Distance = Callable[[Tensor], Tensor]

KINDS = ("text", "context", "hierarchy", "groups", "words", "colours", "size", "attributes")
_JOINING_WORDS = {"the", "and", "any", "for", "from", "with", "that", "having", "its", "are"}
_CHUNK = 2048


def distances(task: Task) -> dict[str, Distance]:
    """The distances that the store's knowledge supports, by name. There is always `text`."""
    seen = len(task.seen)
    context = _in_context(task)
    lineages = ancestor_sets(task)
    words = [_words(task.vectors.text(ref.node)) for ref in task.classes(task.nodes)]
    found = {
        "context": None if context is None else _cosine_distance(context, seen),
        "hierarchy": set_distance(lineages, seen),
        "groups": set_distance(_group_sets(task, lineages), seen),
        "words": set_distance(words, seen, relative=True),
        **{name: set_distance(sets, seen) for name, sets in _looks(words).items()},
        "attributes": _attribute_distance(task, lineages),
    }
    return {"text": _cosine_distance(centred(task.vectors(task.nodes), seen), seen)} | {
        name: distance for name, distance in found.items() if distance and _informs(task, distance)
    }


def ancestor_sets(task: Task) -> list[set[int]]:
    """For each of the task's nodes: itself and all its ancestors."""
    parents = task.hierarchy.parent_ids()
    return [reachable([node], parents.get) for node in task.nodes.tolist()]


def _in_context(task: Task) -> Tensor | None:
    """The text vectors after two means over parents, children and self, if there are any links."""
    parents = task.hierarchy.parents
    links = parents + parents.T + identity(parents.shape[0], dtype=bool)
    means = links.multiply(1 / links.sum(axis=1)[:, None]).tocsr().astype(np.float32)
    outer = means[task.nodes.numpy()]
    if outer.nnz == len(task.nodes):
        return None
    inner = means[near := np.unique(outer.indices)]
    inputs = np.unique(inner.indices)  # only these need a vector
    vectors = task.vectors(torch.from_numpy(inputs).long()) - task.vectors(task.seen).mean(dim=0)
    return torch.from_numpy(outer[:, near] @ (inner[:, inputs] @ normalize(vectors).numpy()))


def _informs(task: Task, distance: Distance) -> bool:
    """Whether any class is nearer to one seen class than to another, itself aside."""
    for rows in torch.arange(len(task.nodes)).split(_CHUNK):
        others = (
            distance(rows).float().where(rows[:, None] != torch.arange(len(task.seen)), torch.nan)
        )
        if ((others - others.nanmean(dim=1, keepdim=True)).abs() > 1e-4).any():
            return True
    return False


def _attribute_distance(task: Task, lineages: Sequence[Set[int]]) -> Distance | None:
    """The cosine distance of attributes, where most seen classes and some unseen one have them.

    A class without any takes the mean of its nearest relatives that have. That mean is short where
    they disagree, and the class makes up its unit length on an axis of its own. So this is still
    half a squared Euclidean distance, whose exponential is a positive semi-definite kernel.
    """
    table, seen = attribute_table(task), len(task.seen)
    if 2 * table.described[:seen].sum() < seen or not table.described[seen:].any():
        return None
    roots = table.strengths.sign() * table.strengths.abs().sqrt()  # gives faint attributes a say
    vectors = normalize(roots - roots[:seen][table.described[:seen]].mean(dim=0))
    below = grouped(
        (node, row) for row in torch.where(table.described)[0].tolist() for node in lineages[row]
    )
    means = cache(lambda node: vectors[below[node]].mean(dim=0))
    for row in torch.where(~table.described)[0].tolist():
        ancestors = [(len(below[node]), node) for node in lineages[row] if node in below]
        vectors[row] = means(min(ancestors)[1]) if ancestors else 0
    return lambda rows: (
        (1 - vectors[rows] @ vectors[:seen].T) * (rows[:, None] != torch.arange(seen))
    )


def _words(text: str) -> set[str]:
    """The words of a text, without the short ones that only join others."""
    return set(re.findall(r"\w{3,}", text.lower())) - _JOINING_WORDS or {text}


def _looks(texts: Sequence[Set[str]]) -> dict[str, list[set[str]]]:
    """For two tables of `looks.toml`: the entries that each text mentions."""
    found = {}
    for name in ["colours", "size"]:
        table = word_tables()[name]
        entries = {word: entry for entry, words in table.items() for word in words.split()}
        found[name] = [{entries[word] for word in text if word in entries} for text in texts]
    return found


def _group_sets(task: Task, lineages: Sequence[Set[int]]) -> Sequence[Set[Hashable]]:
    """The genus, family and so on that each class or one of its ancestors is a member of."""
    links = grouped((row["member"], row["group"]) for row in task.store.select("learn/groups"))
    members = ({task.hierarchy.classes[node].node for node in lineage} for lineage in lineages)
    return [reachable(start, links.get) - start for start in members]


def _cosine_distance(vectors: Tensor, seen: int) -> Distance:
    vectors = normalize(vectors)
    return lambda rows: 1 - vectors[rows] @ vectors[:seen].T


def set_distance(sets: Sequence[Set[Hashable]], seen: int, relative: bool = False) -> Distance:
    """The number of members that only one of two sets has, or their `relative` cosine distance."""
    columns = {member: column for column, member in enumerate(set().union(*sets[:seen]))}
    sizes = torch.tensor([len(members) for members in sets])

    def indicators(rows: Sequence[int]) -> Tensor:
        ones = [(i, columns[m]) for i, row in enumerate(rows) for m in sets[row] if m in columns]
        matrix = torch.zeros(len(rows), len(columns))
        matrix[tuple(torch.tensor(ones, dtype=torch.long).view(-1, 2).T)] = 1
        return matrix

    of_seen = indicators(range(seen))

    def distance(rows: Tensor) -> Tensor:
        common = indicators(rows.tolist()) @ of_seen.T
        if relative:
            return 1 - common / (sizes[rows, None] * sizes[:seen]).sqrt()
        return sizes[rows, None] + sizes[:seen] - 2 * common

    return distance
