"""What the hierarchy says: ancestors, descendants, siblings, common ancestors and genera."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, partial

from pyoxigraph import NamedNode

from kgzsl.explain.explanation import Finding, cite
from kgzsl.store import ClassRef, KnowledgeStore
from kgzsl.store.classes import Chain, shortest_paths

_NEAR = 4  # the most steps, up and down together, between classes that count as close
_FAR = 6  # and the most between those that have any kinship to speak of
_RANKS = ("genus", "subfamily", "family")


class Taxonomy:
    def __init__(self, store: KnowledgeStore) -> None:
        self._classes = store.classes
        memberships = cache(partial(store.classes.links, "explain/groups"))
        self._taxon = cache(self._ranked_name)
        self._groups = cache(partial(shortest_paths, links=memberships))

    def relation(self, unseen: NamedNode, seen: NamedNode) -> tuple[str, NamedNode] | None:
        """What `seen` is to `unseen`, and the nearest class that covers both."""
        ours, theirs = self._classes.ancestors(unseen), self._classes.ancestors(seen)
        if seen in ours:
            return "ancestor", seen
        if unseen in theirs:
            return "descendant", unseen
        shared = [node for node in ours if node in theirs]
        if not shared:
            return None
        # With several parents, a short cut can reach a class that is above another shared one.
        above = set().union(*map(self._classes.parents, shared))
        lowest = [node for node in shared if node not in above] or shared
        nearest = min(lowest, key=lambda node: len(ours[node]) + len(theirs[node]))
        return "sibling" if len(ours[nearest]) == len(theirs[nearest]) == 1 else "cousin", nearest

    def are_distant(self, one: NamedNode, other: NamedNode) -> bool:
        """Whether the hierarchy joins them, but only by many steps."""
        if not (related := self.relation(one, other)) or related[0] != "cousin":
            return False
        return sum(len(self._classes.ancestors(n)[related[1]]) for n in (one, other)) > _FAR

    def findings(self, unseen: ClassRef, seen: Sequence[ClassRef]) -> Iterator[Finding]:
        """One finding for each group of seen classes that meet the unseen one at the same class."""
        groups = defaultdict(list)
        for ref in seen:
            if related := self.relation(unseen.node, ref.node):
                groups[related[1]].append((related[0], ref))
        for position, (meeting, members) in enumerate(groups.items()):
            forms, refs = zip(*members, strict=True)
            form = forms[0] if len(set(forms)) == 1 else "cousin"
            if "ancestor" in forms:  # the others are under it too, which goes without saying
                form, refs = "ancestor", (refs[forms.index("ancestor")],)
            ours, *theirs = (self._classes.ancestors(r.node)[meeting] for r in (unseen, *refs))
            near = form in ("ancestor", "descendant") or len(ours) + min(map(len, theirs)) <= _NEAR
            if form == "cousin" and not self._classes.parents(meeting):
                continue  # all classes are under the top one
            if position == 0 or (near and position < 2):
                lateral = form in ("sibling", "cousin")
                taxon, membership = self._shared_taxon((unseen, *refs)) if lateral else (None, ())
                cited, ancestor = cite(ours, *theirs, membership), self._classes.ref(meeting)
                yield Finding("taxonomy", form, refs, {"taxon": taxon}, cited, near, ancestor)

    def _shared_taxon(self, refs: Sequence[ClassRef]) -> tuple[str | None, Chain]:
        """The lowest genus or family that all are members of, as in "genus Equus"."""
        first, *others = (self._groups(ref.node) for ref in refs)
        for group, path in first.items():
            if path and all(paths.get(group) for paths in others) and (name := self._taxon(group)):
                return name, cite(path, *(paths[group] for paths in others))
        return None, ()

    def _ranked_name(self, group: NamedNode) -> str | None:
        """WordNet gives a group's rank in one of its names."""
        label, *synonyms = self._classes.names(group)
        ranked = [name for name in (label, *synonyms) if name.partition(" ")[0] in _RANKS]
        return next((name for name in ranked if name.endswith(label)), None)
