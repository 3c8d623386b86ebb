"""Which classes a photo may be given, and which compete with them."""

from dataclasses import dataclass

from pyoxigraph import NamedNode

from kgzsl._util.errors import KgzslError
from kgzsl._util.paths import StrPath
from kgzsl.classify.hierarchy import Hierarchy
from kgzsl.store import ClassRef, Run
from kgzsl.store.categories import is_only_a_category
from kgzsl.store.class_lists import ClassList, class_names, find_each


@dataclass(frozen=True)
class Candidates:
    """An answer is one of the `choices`, or a category above some."""

    choices: set[NamedNode]
    members: list[NamedNode]  # the run's classes at or under them
    outcomes: list[NamedNode]  # those members that share out the probability
    rivals: list[NamedNode]  # its classes that are neither under a choice nor above one


def choose_candidates(
    run: Run,
    hierarchy: Hierarchy,
    classes: ClassList | None = None,
    under: ClassList = (),
    query: StrPath | None = None,
) -> Candidates:
    """The `classes` and those that a `query` selects, and all that lie `under` some.

    With none of these, all classes of the run.
    """
    names = [] if classes is None else class_names(classes)
    roots = [under] if isinstance(under, str | ClassRef) else class_names(under) if under else []

    def find(name: str | ClassRef) -> ClassRef:
        ref = run.find(name)
        if hierarchy.below([ref.node]).isdisjoint(run.classes):
            raise KgzslError(
                f"The run {run.name} has no classifier for {ref}, or for any class under it. "
                "Train again with it."
            )
        return ref

    refs = find_each([*names, *roots], find)
    chosen = {ref.node for ref in refs} | hierarchy.below(ref.node for ref in refs[len(names) :])
    chosen |= _selected(run, hierarchy, query) if query else set()
    chosen = chosen or set(run.classes)
    covered = hierarchy.below(chosen)
    members = [node for node in run.classes if node in covered]
    related = hierarchy.above(members)
    return Candidates(
        chosen & related,
        members,
        [node for node in members if not _is_only_a_category(run, hierarchy, node)],
        [
            node
            for node in run.classes
            if node not in related and not _is_only_a_category(run, hierarchy, node)
        ],
    )


def _is_only_a_category(run: Run, hierarchy: Hierarchy, node: NamedNode) -> bool:
    """Such a class leaves its probability to its members."""
    members = [child for child in hierarchy.children.get(node, ()) if child in run.classes]
    return is_only_a_category(run.store.classes, node, members, run.is_seen(node), hierarchy.below)


def _selected(run: Run, hierarchy: Hierarchy, query: StrPath) -> set[NamedNode]:
    result = run.store.query(query)
    column = "class" if "class" in result.columns else next(iter(result.columns), "")
    known = {node.value: node for node in hierarchy.above(run.classes)}
    if found := {known[iri] for row in result if (iri := row.get(column)) in known}:
        return found
    raise KgzslError(f"The query selects no class of the run {run.name}. Select some as ?class.")
