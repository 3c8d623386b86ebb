"""Correct any class, list the corrections, and undo them."""

from collections.abc import Iterable

from kgzsl._util.errors import KgzslError, some
from kgzsl._util.progress import log
from kgzsl.adding.corrections import Correction, several
from kgzsl.adding.following import Follower
from kgzsl.store import ClassRef, KnowledgeStore, Run
from kgzsl.store.edits import Edit, Edits, read_edits, write_edits
from kgzsl.store.facts import class_facts
from kgzsl.store.keys import identity_key


def edit(
    store: KnowledgeStore,
    cls: str | ClassRef,
    *,
    name: str | None = None,
    parent: str | ClassRef | Iterable[str | ClassRef] = (),
    description: str | None = None,
    attributes: str | Iterable[str] = (),
    lacks: str | Iterable[str] = (),
    run: str | Run | None = None,
) -> Edit:
    """Correct a class of any source. The latest run, or `run`, follows at once.

    `name`, `parent` and `description` replace what the class has, and an empty description leaves
    it with none. It gains the `attributes`, and is denied those that it `lacks`. The source stays
    as it is, and the edit outlasts its next load.
    """
    with store.staged() as draft:
        follower = Follower.of(draft, run)
        find = follower.run.find if follower else draft.find
        correction = Correction(draft, ref := find(cls))
        if name is not None:
            correction.rename(" ".join(name.split()))
        if parents := several(parent):
            correction.move(list(dict.fromkeys(map(find, parents))))
        if description is not None:
            correction.describe(description.strip())
        correction.settle(several(attributes), several(lacks))
        if not correction.changes:
            raise KgzslError(
                f"That would change nothing. Give {ref.label} a new name, parent, description "
                "or attribute."
            )
        made = correction.save()
        if follower:
            follower.follow_if_it_can()
        if description and follower and "description" in follower.run.facts:
            _say_what_is_read(draft, ref)
        given = {"description": description, "attributes": attributes or lacks}
        read = follower.run.facts if follower else ()
        if read and (unread := [fact for fact in given if given[fact] and fact not in read]):
            log.warning("The run was trained without %s. Train again to use this.", some(unread))
    return made


def edits(store: KnowledgeStore, cls: str | ClassRef | None = None) -> Edits:
    """All edits, or those of one class, which may have been removed. The oldest comes first."""
    made = read_edits(store.snapshot())
    if cls is None:
        return made
    key = identity_key(cls.id if isinstance(cls, ClassRef) else cls)
    names = ((e.ref.node, name) for e in made for name in (e.ref.label, e.ref.id, e.ref.iri))
    nodes = {node for node, name in names if identity_key(name) == key} or {store.find(cls).node}
    return Edits(edit for edit in made if nodes.intersection(edit.nodes))


def undo(store: KnowledgeStore, number: int | None = None, *, run: str | Run | None = None) -> Edit:
    """Take back the edit with this number, or else the last. The latest run, or `run`, follows."""
    with store.staged() as draft:
        follower, made = Follower.of(draft, run), read_edits(draft)
        undone = _numbered(made, number)
        others = [edit for edit in made if edit is not undone]
        with draft.write() as transaction:
            write_edits(transaction, others)
        if follower:
            follower.follow_if_it_can()
    return undone


def _say_what_is_read(store: KnowledgeStore, ref: ClassRef) -> None:
    known = class_facts(store.classes, ref.node)
    if known.looks.split() != store.classes.gloss(ref.node).rstrip(".").split():
        log.warning("The model reads only what a photo can show: %s", known.looks or "none of this")


def _numbered(made: Edits, number: int | None) -> Edit:
    if not made:
        raise KgzslError("There is no edit to undo.")
    if found := [edit for edit in made if number in (None, edit.number)]:
        return found[-1]
    latest = some(edit.number for edit in reversed(made))
    raise KgzslError(f"There is no edit {number}. The edits are: {latest}.")
