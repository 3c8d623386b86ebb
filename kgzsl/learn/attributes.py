"""The class-by-attribute matrix of a task, and the class embeddings that the baselines use."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import torch
from pyoxigraph import NamedNode
from torch import Tensor
from torch.nn.functional import normalize

from kgzsl._util.errors import KgzslError, some
from kgzsl._util.progress import log
from kgzsl.learn.task import Task


@dataclass(frozen=True)
class AttributeTable:
    """A row for each of `Task.nodes`, a column for each attribute in which seen ones differ."""

    attributes: list[NamedNode]
    strengths: Tensor
    held: Tensor  # whether the store asserts that the class has the attribute
    described: Tensor  # for each class: whether any of its row is known


class _Statement(NamedTuple):
    row: int
    meaning: NamedNode
    strength: float | None  # None says that the class has the attribute
    source: NamedNode
    attribute: NamedNode


def attribute_table(task: Task) -> AttributeTable:
    """Read the strengths, or else `kg:hasAttribute` as 1, of the classes and their equivalents.

    An attribute that is given for most seen classes is unknown where it is left out, and takes
    the seen classes' mean. Any other is listed only where it applies, and is 0 elsewhere.
    """
    statements, seen = list(_statements(task)), len(task.seen)
    columns = {meaning: column for column, meaning in enumerate(_vocabulary(statements, seen))}
    # Attributes that mean the same share a column, and the first by IRI stands for it.
    named = {s.meaning: s.attribute for s in sorted(statements, key=_iri, reverse=True)}
    attributes = [named[meaning] for meaning in columns]
    strengths = torch.full((len(task.nodes), len(columns)), torch.nan).numpy()
    held = torch.zeros(strengths.shape, dtype=torch.bool).numpy()
    for row, meaning, strength, *_ in statements:
        if (column := columns.get(meaning)) is None:
            continue
        if strength is None:
            held[row, column] = True
        elif not strengths[row, column] > strength:  # of two sources, the greater strength counts
            strengths[row, column] = strength
    return _completed(attributes, torch.from_numpy(strengths), torch.from_numpy(held), seen)


def complete_table(task: Task) -> AttributeTable:
    """The table for a learner that needs the attributes of every class."""
    table = attribute_table(task)
    if not table.attributes:
        raise KgzslError(
            "The store has no attributes that tell the seen classes apart. "
            "Load some with `kgzsl load attributes`, or choose another --model."
        )
    if not table.described.all():
        raise KgzslError(
            f"The store has none of the seen classes' attributes for {_undescribed(task, table)}. "
            "Load them, or list only classes with attributes in --seen and --unseen."
        )
    return table


def class_embeddings(task: Task, knowledge: str) -> tuple[Tensor, str]:
    """A unit vector for each of `Task.nodes`, and whether it is of `attributes` or of `text`.

    `auto` takes the attributes where every class has some.
    """
    if knowledge not in ("auto", "attributes", "text"):
        raise KgzslError(f"{knowledge!r} does not suit knowledge. Give auto, attributes or text.")
    if knowledge != "text":
        table = complete_table(task) if knowledge == "attributes" else attribute_table(task)
        if table.described.all():
            return centred(table.strengths, len(task.seen)).to(task.device), "attributes"
        if table.described.any():
            log.warning("Using text: there are no attributes for %s", _undescribed(task, table))
    return centred(task.vectors(task.nodes), len(task.seen)).to(task.device), "text"


def signatures(task: Task) -> Tensor:
    """Yes (1) or no (0) for each class and attribute: whether it is above the seen mean."""
    strengths = complete_table(task).strengths
    return (strengths > strengths[: len(task.seen)].mean(dim=0) + 1e-6).float().to(task.device)


def centred(rows: Tensor, seen: int) -> Tensor:
    """Unit rows, without what the first `seen` have in common."""
    return normalize(rows - rows[:seen].mean(dim=0))


def _statements(task: Task) -> Iterator[_Statement]:
    meanings = {r["attribute"]: r["meaning"] for r in task.store.select("attributes/meanings")}
    about = defaultdict(list)
    for source, node, attribute, strength in task.store.select("learn/attributes"):
        meaning = meanings.get(attribute, attribute)
        about[node].append((meaning, strength and float(strength.value), source, attribute))
    for row, ref in enumerate(task.classes(task.nodes) if about else ()):
        for node in task.store.classes.identities(ref.node):
            yield from (_Statement(row, *statement) for statement in about.get(node, ()))


def _iri(statement: _Statement) -> str:
    return statement.attribute.value


def _vocabulary(statements: list[_Statement], seen: int) -> list[NamedNode]:
    """The meanings of the sources that describe every seen class, or else of all sources."""
    classes, attributes = defaultdict(set), defaultdict(set)
    for row, meaning, _, source, _ in statements:
        if row < seen:
            classes[source].add(row)
            attributes[source].add(meaning)
    sources = [source for source in classes if len(classes[source]) == seen] or classes
    return sorted(set().union(*(attributes[source] for source in sources)), key=str)


def _completed(
    attributes: list[NamedNode], rated: Tensor, held: Tensor, seen: int
) -> AttributeTable:
    known = rated.where(~(rated.isnan() & held), 1.0)
    described = ~known.isnan().all(dim=1)
    examples = described & (torch.arange(len(described)) < seen)
    usually_rated = 2 * (~rated[examples].isnan()).sum(dim=0) > examples.sum()
    strengths = known.where(~known.isnan(), known[examples].nanmean(dim=0).where(usually_rated, 0))
    varies = ((strengths[examples] - strengths[examples].mean(dim=0)).abs() > 1e-6).any(dim=0)
    return AttributeTable(
        [attribute for attribute, keep in zip(attributes, varies, strict=True) if keep],
        strengths[:, varies],
        held[:, varies],
        described & varies.any(),
    )


def _undescribed(task: Task, table: AttributeTable) -> str:
    return some(task.classes(task.nodes[~table.described]))
