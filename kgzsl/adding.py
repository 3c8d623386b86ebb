"""Add classes to the store, and to the current run at once."""

from collections.abc import Iterable

from pyoxigraph import Literal, NamedNode, Triple

from kgzsl._util.devices import choose_device
from kgzsl._util.errors import KgzslError
from kgzsl._util.paths import StrPath
from kgzsl._util.progress import log
from kgzsl.encoders.backbones import load_encoder
from kgzsl.encoders.batches import embed_at_once
from kgzsl.encoders.finding import find_photos
from kgzsl.learn.refresh import refresh
from kgzsl.model.stored import load_model
from kgzsl.sources.known import added_class, new_class
from kgzsl.sources.source import Source, save
from kgzsl.sources.taxonomy import load_taxonomy
from kgzsl.sources.traits import attribute
from kgzsl.store import ClassRef, KnowledgeStore, Run
from kgzsl.store.keys import identity_key
from kgzsl.store.transaction import provenance
from kgzsl.store.vocab import KG, RDFS, SKOS, english, mint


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
    """Add a class, in place of an earlier `add` of that name. The default run can use it at once.

    `images` is a photo or a folder of a few, which refine its classifier. With `images` alone,
    `name` is a class that the store already has.
    """
    parents = [parent] if isinstance(parent, str) else list(parent)
    if not parents and (description or attributes or not images):
        raise KgzslError(f"{name!r} needs a place in the hierarchy. Give it one with --parent.")
    with store.staged() as draft:
        trained = _run_to_extend(draft, run)
        ref = (
            _save_class(draft, name, parents, description, attributes)
            if parents
            else draft.find(name)
        )
        if images:
            _save_photos(draft, ref, images, trained)
        _extend(draft, trained, [ref.node])
    return ref


def add_table(
    store: KnowledgeStore, path: StrPath, *, run: str | Run | None = None
) -> list[ClassRef]:
    """Add the classes of a table of name, parent and description, as `load_taxonomy` reads it."""
    with store.staged() as draft:
        trained = _run_to_extend(draft, run)
        log.info("%s", report := load_taxonomy(draft, path))
        assert report.graph
        added = [row["class"] for row in draft.select("store/classes-from", graph=report.graph)]
        _extend(draft, trained, added)
    return sorted(map(store.classes.ref, added), key=str)


def _run_to_extend(store: KnowledgeStore, name: str | Run | None) -> Run | None:
    has_run = store.exists and any(store.select("runs"))
    return Run(store, name, quiet=True) if has_run or name else None


def _extend(store: KnowledgeStore, run: Run | None, added: list[NamedNode]) -> None:
    if run and load_model(run).takes_new_classes:
        log.info("%s", refresh(store, run, added))
    elif run:
        log.warning("The run %s is now stale: its learner needs `kgzsl train` again", run.name)


def _save_class(
    store: KnowledgeStore,
    name: str,
    parents: list[str],
    description: str,
    attributes: Iterable[str],
) -> ClassRef:
    (node, graph), name = added_class(store, name), " ".join(name.split())
    senses = store.classes.called(name)
    namesakes = (s.ref for s in senses if identity_key(name) in map(identity_key, s.names))
    if other := next((ref for ref in namesakes if ref.node != node), None):
        raise KgzslError(f"{name!r} already names {other}. Give the new class a name of its own.")
    triples = new_class(node, name)
    for ref in map(store.find, parents):
        if node in store.classes.ancestors(ref.node):
            raise KgzslError(f"{name!r} would be its own ancestor. Give a parent other than {ref}.")
        triples.append(Triple(node, RDFS.subClassOf, ref.node))
    if description.strip():
        triples.append(Triple(node, SKOS.definition, english(description.strip())))
    for trait in map(attribute, [attributes] if isinstance(attributes, str) else attributes):
        triples += trait.held_by(node)
    save(store, Source(name, graph, triples))
    return ClassRef(node, name)


def _save_photos(store: KnowledgeStore, ref: ClassRef, images: StrPath, run: Run | None) -> None:
    """Keep the photos' features as a source, so that later runs on this backbone use them too."""
    if not run or not load_model(run).takes_new_classes:
        raise KgzslError("Photos refine a class of a blend or kernel run. Train one first.")
    if run.is_seen(ref.node) and not run.facts:
        raise KgzslError(f"{ref} is a seen class, which a kernel run cannot refine. Use blend.")
    batch = embed_at_once(load_encoder(run.backbone, choose_device()), find_photos([images]))
    if batch.broken:
        raise KgzslError(f"Nothing was added. {batch.broken[0]}")
    graph = mint("graph", "photos", ref.iri)
    with store.write() as transaction:
        triples = [
            Triple(ref.node, KG.examplePhotos, graph),
            Triple(graph, KG.backbone, Literal(run.backbone)),
            Triple(graph, KG.arrays, transaction.save_arrays({"features": batch.features.numpy()})),
        ]
        transaction.replace(graph, [*triples, *provenance(graph, KG.Source, f"{ref.label} photos")])
