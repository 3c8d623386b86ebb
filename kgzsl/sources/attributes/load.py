"""Choose the reader for a path or URL, and turn its facts into triples."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

from pyoxigraph import Literal, NamedNode, Triple

from kgzsl._util.errors import KgzslError, some
from kgzsl._util.paths import StrPath
from kgzsl.sources import traits
from kgzsl.sources.attributes import benchmarks
from kgzsl.sources.attributes.dialect import benchmark_wording
from kgzsl.sources.attributes.download import download, is_url, public
from kgzsl.sources.attributes.facts import AttributeData, Fact, Raw, Subject
from kgzsl.sources.attributes.graph import read_graph
from kgzsl.sources.attributes.matching import Matcher
from kgzsl.sources.attributes.table import read_table
from kgzsl.sources.source import LoadReport, Source, file_source, save
from kgzsl.store import KnowledgeStore
from kgzsl.store.vocab import KG, RDF, RDFS, english, mint

THRESHOLD = 0.5
_SINGLE_FILES = {".json", ".mat", ".csv", ".tsv", ".xlsx"}


def load_attributes(
    store: KnowledgeStore,
    path_or_url: StrPath,
    *,
    labels: StrPath | None = None,
    threshold: float | None = None,
    scale: float | None = None,
) -> LoadReport:
    """Load the attributes of classes, in place of an earlier load from the same place.

    `labels` is a table (name, wnid) that settles which class a name means. `scale` is the full
    strength, for columns that do not make theirs plain. A class has an attribute where the file
    says so, or else from a strength of 0.5. A `threshold` replaces both rules for every attribute
    with a strength.
    """
    if not (threshold is None or 0 < threshold <= 1) or not (scale is None or scale > 0):
        raise KgzslError("Give a threshold above 0 and up to 1, and a scale above 0.")
    source, reading = _open(str(path_or_url), scale)
    facts, repeats = _distinct(reading)
    matcher = Matcher(store, source.graph, Path(source.name).stem, labels)
    match, describe = cache(matcher.match), cache(partial(_describe, benchmark=reading.benchmark))

    # Two spellings can mean one class or one attribute. The greater strength stands for both.
    strengths: dict[tuple[NamedNode, NamedNode], float] = {}
    held, denied = set(), {}
    for subject, raw, strength, holds in facts:
        pair = match(subject), describe(raw)[0]
        if strength is not None and (holds is None or threshold):
            holds = strength >= (threshold or THRESHOLD)
        if strength is not None or not holds:
            strengths[pair] = max(strength or 0.0, strengths.get(pair, 0.0))
        if holds:
            held.add(pair)
        # A benchmark's noughts say what annotators did not see in its photos, which denies nothing.
        if not reading.benchmark:
            given = traits.attribute(raw.value, raw.relation)
            lacked = given.denies if holds else None if strength else given
            if lacked:
                denied[pair[0], lacked.node] = lacked
    if strengths:  # beside strengths and noes, a plain yes is the full strength
        strengths |= {pair: 1.0 for pair in held if not strengths.get(pair)}

    pairs = held | strengths.keys()
    triples = {
        *matcher.triples,
        *(triple for raw in {fact.attribute for fact in facts} for triple in describe(raw)[1]),
        *(Triple(node, KG.hasAttribute, attribute) for node, attribute in held),
        *(triple for pair in denied.keys() - held for triple in denied[pair].lacked_by(pair[0])),
        *_annotations(source.graph, strengths),
    }
    save(store, replace(source, triples=triples))

    classes, attributes = ({pair[side] for pair in pairs} for side in (0, 1))
    notes = [f"{len(classes):,} classes, {len(attributes):,} attributes, {len(held):,} that hold"]
    if any(fact.strength is not None for fact in facts):
        notes.append(f"Kept {len(strengths):,} strengths.")
    if any(fact.holds is None or (threshold and fact.strength) for fact in facts):
        notes.append(f"An attribute holds from a strength of {threshold or THRESHOLD:g}.")
    if reading.verdict and not threshold:
        notes.append(reading.verdict)
    if reading.empty or repeats:
        notes.append(f"Dropped {reading.empty:,} empty values and {repeats:,} repeats.")
    if merged := len(facts) - len(pairs):
        notes.append(f"Merged {merged:,} values into others that mean the same.")
    return LoadReport(source.name, len(triples), [*notes, *reading.notes, *matcher.notes()])


def _open(location: str, scale: float | None) -> tuple[Source, AttributeData]:
    """Read a path or URL. The source has no triples yet."""
    if not is_url(location):
        reading = _read(Path(location).expanduser().absolute(), scale)
        named = file_source("attributes", reading.path, ())
        return replace(named, name=reading.path.resolve().name), reading
    try:
        origin = NamedNode(public(location))
    except ValueError as error:
        raise KgzslError(f"The address is not valid ({error}). Correct it.") from error
    with TemporaryDirectory() as scratch:
        path = download(location, Path(scratch))
        try:
            reading = _read(path, scale)
        except KgzslError as error:
            raise KgzslError(str(error).replace(str(path), origin.value)) from error
        identity = location.rpartition("/")[0] if reading.path.is_dir() else location
    source = Source(reading.path.name, mint("graph", "attributes", _digest(identity)), (), [origin])
    return source, replace(reading, path=Path(source.name))


def _read(path: Path, scale: float | None) -> AttributeData:
    if not path.exists():
        raise KgzslError(f"{path} does not exist. Check the path.")
    if path.is_dir():
        path = benchmarks.matrix_in(path) or _only_file(path)
    elif path.name in benchmarks.FILES and path.name != benchmarks.SPLITS:
        path = benchmarks.matrix_in(path.parent) or path
    if path.name in benchmarks.MATRICES or path.suffix.lower() == ".mat":
        return benchmarks.read_benchmark(path, scale)
    return read_graph(path) if path.suffix.lower() == ".json" else read_table(path, scale)


def _only_file(folder: Path) -> Path:
    visible = sorted(path for path in folder.iterdir() if not path.name.startswith((".", "~$")))
    found = [p for p in visible if p.suffix.lower() in _SINGLE_FILES or benchmarks.matrix_in(p)]
    found = [path for path in found if path.name == "AttributeGraph.json"] or found
    if len(found) == 1:
        return benchmarks.matrix_in(found[0]) or found[0]
    if found:
        raise KgzslError(f"{folder} holds several candidates. Give one of: {some(found)}.")
    raise KgzslError(
        f"{folder} holds no attributes. It needs a table, or one of {some(benchmarks.MATRICES)}."
    )


def _distinct(reading: AttributeData) -> tuple[list[Fact], int]:
    """The facts without repeats, and the number of those."""
    facts: dict[tuple[Subject, Raw], Fact] = {}
    for fact in reading.facts:
        if facts.setdefault((fact.subject, fact.attribute), fact) != fact:
            raise KgzslError(
                f"{reading.path} gives {fact.subject.name} two different values for "
                f"'{fact.attribute}'. Keep one of them."
            )
    if not facts:
        raise KgzslError(f"{reading.path} holds no attributes. Check that it is the right file.")
    return list(facts.values()), len(reading.facts) - len(facts)


def _describe(raw: Raw, benchmark: bool) -> tuple[NamedNode, list[Triple]]:
    """An attribute's node and description. A nameless one has no verb, and so no sentence."""
    if not raw.matrix:
        trait = (benchmark_wording if benchmark else traits.attribute)(raw.value, raw.relation)
        return trait.node, trait.triples()
    node = mint("attribute", "numbered", raw.matrix, raw.value)
    return node, [
        Triple(node, RDF.type, KG.Attribute),
        Triple(node, RDFS.label, english(f"attribute {raw.value}")),
        Triple(node, KG.kind, KG.Quality),
    ]


def _annotations(
    graph: NamedNode, strengths: dict[tuple[NamedNode, NamedNode], float]
) -> Iterator[Triple]:
    """Each source has annotations of its own, since two may rate the same pair."""
    for (node, attribute), strength in strengths.items():
        annotation = mint("annotation", _digest(f"{graph}{node}{attribute}"))
        yield Triple(node, KG.annotation, annotation)
        yield Triple(annotation, KG.attribute, attribute)
        yield Triple(annotation, KG.strength, Literal(strength))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:20]
