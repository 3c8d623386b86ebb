"""Add classes, or facts about one that was added before."""

from collections.abc import Iterable
from typing import Any

from pyoxigraph import NamedNode, Triple

from kgzsl._util.errors import KgzslError, some
from kgzsl._util.paths import StrPath
from kgzsl._util.progress import log
from kgzsl.adding.corrections import read_attribute, refuse_namesake, several
from kgzsl.adding.following import Follower
from kgzsl.sources.known import added_class
from kgzsl.sources.mentions import new_class
from kgzsl.sources.source import Source, derive, write, write_classes
from kgzsl.sources.taxonomy import load_taxonomy
from kgzsl.store import ClassRef, KnowledgeStore, Run
from kgzsl.store.edits import read_edits
from kgzsl.store.vocab import KG, RDFS, SKOS, english


def add(
    store: KnowledgeStore,
    name: str,
    *,
    parent: str | Iterable[str] = (),
    description: str = "",
    attributes: Iterable[str] = (),
    images: StrPath | None = None,
    run: str | Run | None = None,
) -> ClassRef:
    """Add a class, which the latest run, or `run`, can use at once.

    A second `add` of a name needs no parent. It keeps the earlier parents, attributes and photos,
    and a new description takes the place of the old. `images` is a photo or a folder of a few.
    With `images` alone, `name` is any class of the store.
    """
    parents, traits, description = several(parent), several(attributes), description.strip()
    with store.staged() as draft:
        follower = Follower.for_photos(draft, run) if images else Follower.of(draft, run)
        if images and not (parents or description or traits):
            ref = draft.find(name)
        else:
            ref = _save_class(draft, " ".join(name.split()), parents, description, traits)
        if follower:
            if images:
                follower.show(ref, images)
            follower.follow([ref.node])
    return ref


def add_table(
    store: KnowledgeStore, path: StrPath, *, run: str | Run | None = None
) -> list[ClassRef]:
    """Add the classes of a table of name, parent and description, as `load_taxonomy` reads it."""
    with store.staged() as draft:
        follower = Follower.of(draft, run)
        log.info("%s", report := load_taxonomy(draft, path))
        assert report.graph
        added = [row["class"] for row in draft.select("store/classes-from", graph=report.graph)]
        if follower:
            follower.follow(added)
    return sorted(map(store.classes.ref, added), key=str)


def _save_class(
    store: KnowledgeStore, name: str, parents: list[str], description: str, attributes: list[str]
) -> ClassRef:
    node, graph = added_class(store, name)
    triples = {t for t in store.triples(graph) if t.subject != graph} if store.exists else set()
    if not triples and not parents:
        if store.exists and (senses := store.classes.called(name)):
            raise KgzslError(f"The store has {senses[0].ref} already. Edit it, to change it.")
        raise KgzslError(f"{name!r} needs a place in the hierarchy. Give it a parent.")
    _refuse_overridden(store, node, {KG.newParent: parents, KG.newDescription: description})
    refuse_namesake(store, node, name)
    ref = store.classes.ref(node) if node in store.classes else ClassRef(node, name)
    triples.update(new_class(node, ref.label))
    notices = [_place(store, ref, parents, triples), _describe(store, ref, description, triples)]
    traits = list(map(read_attribute, attributes))
    for trait in traits:
        held = trait.held_by(node)
        _refuse_contradiction(ref, trait.label, {*triples, *held})
        triples.update(held)
    source = Source(ref.label, graph, triples)
    derived = derive(source)
    with write_classes(store, graph) as transaction:
        write(transaction, source, [*triples, *source.about()], derived)
    for trait in traits:  # the store is a draft, which an error discards
        if any(t.subject == node and t not in store for t in trait.held_by(node)):
            raise KgzslError(f"An edit would override {trait.label!r}. Edit the class instead.")
    for notice in filter(None, notices):
        log.warning("%s", notice)
    return ref


def _refuse_overridden(store: KnowledgeStore, node: NamedNode, given: dict[NamedNode, Any]) -> None:
    """An edit would hide what is `given` now."""
    for edit in (edit for edit in read_edits(store) if node in edit.nodes):
        if edit[KG.removes]:
            raise KgzslError(
                f"Edit {edit.number} removed {edit.ref.label}. Undo that and edit the class, "
                "or give the new one another name."
            )
        if any(edit[link] and value for link, value in given.items()):
            raise KgzslError(f"Edit {edit.number} would override this. Edit the class instead.")


def _place(store: KnowledgeStore, ref: ClassRef, parents: list[str], triples: set[Triple]) -> str:
    """Put the parents among `triples`, and say which earlier ones stay beside them."""
    earlier, given = store.classes.parents(ref.node).keys(), list(map(store.find, parents))
    for parent in given:
        if ref.node in store.classes.ancestors(parent.node):
            raise KgzslError(
                f"{ref.label!r} would be its own ancestor. Give a parent other than {parent}."
            )
        triples.add(Triple(ref.node, RDFS.subClassOf, parent.node))
    new = [parent.label for parent in given if parent.node not in earlier]
    if not (new and earlier):
        return ""
    return (
        f"{ref.label} is now under {some(new)} as well as {some(map(store.classes.label, earlier))}"
        ". To move it, edit it."
    )


def _describe(store: KnowledgeStore, ref: ClassRef, description: str, triples: set[Triple]) -> str:
    """Put the description among `triples`, and say which one it replaces."""
    earlier = store.classes.gloss(ref.node)
    if description in ("", earlier):
        return ""
    own = {t for t in triples if (t.subject, t.predicate) == (ref.node, SKOS.definition)}
    if len(store.classes.lookups("store/gloss", ref.node)) > len(own):
        raise KgzslError(
            f"A loaded file describes {ref.label} already. Edit the class, or change that file."
        )
    triples -= own
    triples.add(Triple(ref.node, SKOS.definition, english(description)))
    return f"Replaced the description of {ref.label}, which was: {earlier}" if earlier else ""


def _refuse_contradiction(ref: ClassRef, attribute: str, triples: set[Triple]) -> None:
    meanings: dict[object, object] = {
        t.subject: t.object for t in triples if t.predicate == KG.means
    }
    held, lacked = (
        {meanings.get(t.object, t.object) for t in triples if t.predicate == link}
        for link in (KG.hasAttribute, KG.lacksAttribute)
    )
    if held & lacked:
        raise KgzslError(
            f"{attribute!r} contradicts another attribute of {ref.label}. Leave one out, or "
            "edit the class."
        )
