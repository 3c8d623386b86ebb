"""The classes of a taxonomy, before they have IRIs, and how they are named."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import count
from typing import Any

from kgzsl._util.errors import KgzslError, some
from kgzsl._util.paths import StrPath
from kgzsl._util.traversal import grouped, reachable
from kgzsl.sources.taxonomy.cells import OPAQUE_ID
from kgzsl.store.keys import identity_key
from kgzsl.store.vocab import wordnet_node


@dataclass(slots=True, eq=False)
class Entry:
    """What the rows of a table say of one class."""

    name: str = ""
    id: str = ""
    rank: str = ""
    description: str = ""
    wnid: str = ""
    bracket: str = ""  # what sets it apart from its namesakes
    common_names: tuple[str, ...] = ()
    synonyms: tuple[str, ...] = ()
    spellings: tuple[str, ...] = ()  # of its name, in later rows
    codes: tuple[str, ...] = ()  # what else finds it, such as its name with the author
    parents: tuple[Hashable, ...] = ()  # the keys of entries
    outside: tuple[str, ...] = ()  # the parents that have no row

    @property
    def plain_label(self) -> str:
        """A model knows a species best by its common name. An id may be all that there is."""
        return next(iter(self.common_names), self.name or self.id)

    @property
    def label(self) -> str:
        return f"{self.plain_label} ({self.bracket})" if self.bracket else self.plain_label

    def absorb(self, other: "Entry", path: StrPath) -> None:
        """Take in a further row of the same class."""
        for fact in ("name", "description", "wnid"):
            mine, theirs = getattr(self, fact), getattr(other, fact)
            if mine and theirs and mine != theirs and identity_key(mine) != identity_key(theirs):
                which = f"the id {self.id}" if fact == "name" else self.name
                raise KgzslError(
                    f"The rows for {which} in {path} differ in their {fact}: {mine!r}, {theirs!r}. "
                    "Make them agree or, if they are namesakes, give each an id of its own or a "
                    f"bracket, as in '{self.name} (one)'."
                )
        if other.name and self.name not in ("", other.name):
            self.spellings = _both(self.spellings, [other.name])
        for fact in ("name", "id", "rank", "description", "wnid"):
            setattr(self, fact, getattr(self, fact) or getattr(other, fact))
        for fact in ("common_names", "synonyms", "codes", "parents", "outside"):
            if more := getattr(other, fact):
                setattr(self, fact, _both(getattr(self, fact), more))


Entries = dict[Hashable, Entry]


def refuse_nameless(path: StrPath, entries: Entries) -> None:
    """An id will do only if it is known beyond its file, as those of Open Images are."""
    for entry in entries.values():
        if not (entry.name or entry.common_names or OPAQUE_ID.fullmatch(entry.id)):
            which = f"The class with the id {entry.id}" if entry.id else "A record"
            raise KgzslError(
                f"{which} in {path} has no name. Add it, or give a table of ids and names too, "
                "as with --names."
            )


def refuse_cycles(path: StrPath, entries: Entries) -> None:
    try:
        TopologicalSorter({key: entry.parents for key, entry in entries.items()}).prepare()
    except CycleError as error:
        cycle = " > ".join(entries[key].label for key in error.args[1])
        raise KgzslError(
            f"{path} makes a class its own ancestor: {cycle}. Correct one of these parents."
        ) from error


def set_namesakes_apart(entries: Entries) -> list[Entry]:
    """Give a bracket to the classes that share a label, and return them. A synset has its id."""
    own = [entry for entry in entries.values() if not wordnet_node(entry.id)]
    groups = grouped((identity_key(entry.label), entry) for entry in own)
    taken, changed = set(groups), []
    for group in (group for group in groups.values() if len(group) > 1):
        for brackets in zip(*(_brackets(entry, entries) for entry in group), strict=False):
            if _try_brackets(group, brackets, taken):
                break
        else:
            numbers = (range(start, start + len(group)) for start in count(1))
            next(n for n in numbers if _try_brackets(group, map(str, n), taken))
        changed += group
    return changed


def under(roots: Iterable[str], path: StrPath, entries: Entries) -> Entries:
    """The classes that have one of these names or ids, with their descendants."""
    tops = set()
    for root in roots:
        wanted = identity_key(root)
        found = [
            key
            for key, e in entries.items()
            if root == e.id or wanted in map(identity_key, {e.label, e.name, *e.common_names})
        ]
        if len(found) != 1:
            choices = some(entries[key].label for key in found)
            raise KgzslError(
                f"{path} has several classes called {root!r}. Give one of: {choices}"
                if found
                else f"{path} has no class called {root!r}. Give the name or id of a row."
            )
        tops.add(found[0])
    children = grouped((parent, key) for key, e in entries.items() for parent in e.parents)
    inside = reachable(tops, children.get)
    kept = {key: entry for key, entry in entries.items() if key in inside}
    for entry in kept.values():
        entry.parents = tuple(parent for parent in entry.parents if parent in inside)
    return kept


def _try_brackets(group: list[Entry], brackets: Iterable[str], taken: set[str]) -> bool:
    """Whether they leave each label to one class."""
    for entry, bracket in zip(group, brackets, strict=True):
        entry.bracket = bracket
    labels = {identity_key(entry.label) for entry in group}
    bracketed = {identity_key(entry.label) for entry in group if entry.bracket}
    if is_free := len(labels) == len(group) and taken.isdisjoint(bracketed):
        taken.update(labels)
    return is_free


def _brackets(entry: Entry, entries: Mapping[Hashable, Entry]) -> Iterator[str]:
    """What may tell a class from its namesakes, the most helpful first."""
    lineage, above = [], entry
    while above.parents:
        lineage.append((above := entries[above.parents[0]]).plain_label)
    lineage = lineage or list(entry.outside[:1])
    parent = "".join(lineage[:1])
    yield entry.name if entry.common_names and entry.name else parent
    yield parent
    yield ", ".join(lineage[:2])
    yield entry.rank.lower()
    yield ", ".join(lineage)
    yield entry.id


def _both(first: Iterable[Hashable], second: Iterable[Hashable]) -> tuple[Any, ...]:
    return tuple(dict.fromkeys([*first, *second]))
