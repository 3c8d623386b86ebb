"""Choose the reader for a path or URL, and turn its facts into triples."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import cache
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from pyoxigraph import NamedNode, Triple

from kgzsl._util.errors import KgzslError, some
from kgzsl._util.paths import StrPath
from kgzsl._util.traversal import grouped
from kgzsl.sources import traits
from kgzsl.sources.attributes import benchmarks
from kgzsl.sources.attributes.dialect import benchmark_wording, class_words
from kgzsl.sources.attributes.download import download, is_url, public
from kgzsl.sources.attributes.facts import (
    MAX_BYTES,
    MAX_NAMED,
    AttributeData,
    Fact,
    Raw,
    Subject,
    limit_filled,
)
from kgzsl.sources.attributes.graph import read_graph
from kgzsl.sources.attributes.matching import Matcher, read_labels
from kgzsl.sources.attributes.ratings import (
    by_class,
    count_triples,
    mention_triples,
    merged,
    rating_triples,
    short_digest,
)
from kgzsl.sources.attributes.table import read_table
from kgzsl.sources.known import own_class
from kgzsl.sources.mentions import Mention, Rating, new_class
from kgzsl.sources.source import Source, file_source, located, save
from kgzsl.sources.summary import ClassCounts, LoadReport
from kgzsl.store import KnowledgeStore
from kgzsl.store.keys import identity_key, name_key
from kgzsl.store.vocab import KG, RDF, RDFS, english, mint, wordnet_node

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
    _limit(reading)
    facts, repeats = _distinct(reading)
    count = sum(map(len, facts.values()))
    has_strengths = any(fact.strength is not None for fact in chain(*facts.values()))
    is_cut = any(f.holds is None or (threshold and f.strength) for f in chain(*facts.values()))
    ratings, triples = _rate(facts, reading.benchmark, threshold)
    mentions = _mentions(ratings, class_words if reading.benchmark else str, labels)
    source = located(store, replace(source, triples=_outline(mentions)))
    matcher = Matcher(store, source.graph, source.name, mentions)
    mentions = list(map(matcher.match, mentions))
    triples.update(mention_triples(source.graph, mentions))
    classes = by_class(mentions)
    save(store, replace(source, triples=triples, ratings=rating_triples(source.graph, classes)))

    pairs = [r for its in classes.values() for r in its if r.held or r.strength is not None]
    attributes, held = {r.attribute for r in pairs}, sum(r.held for r in pairs)
    notes = [f"{len(classes):,} classes, {len(attributes):,} attributes, {held:,} that hold"]
    if has_strengths:
        notes.append(f"Kept {sum(r.strength is not None for r in pairs):,} strengths.")
    if is_cut:
        notes.append(f"An attribute holds from a strength of {threshold or THRESHOLD:g}.")
    if reading.verdict and not threshold:
        notes.append(reading.verdict)
    if reading.empty or repeats:
        notes.append(f"Dropped {reading.empty:,} empty values and {repeats:,} repeats.")
    if doubles := count - len(pairs):
        notes.append(f"Merged {doubles:,} values into others that mean the same.")
    notes += [*reading.notes, *matcher.notes({mention.name for mention in mentions})]
    if made := len({mention.node for mention in mentions if mention.label}):
        notes.insert(1, f"Made {ClassCounts(made, made, 0, 0)}")
    return LoadReport(source.name, len(triples) + count_triples(classes), notes, source.graph)


def _rate(
    facts: dict[Subject, list[Fact]], benchmark: bool, threshold: float | None
) -> tuple[dict[Subject, tuple[Rating, ...]], set[Triple]]:
    """What holds of each subject, and the triples that describe the attributes.

    It uses `facts` up, so that a large table is not in memory twice.
    """
    triples: set[Triple] = set()
    # Beside strengths and noes, a plain yes is the full strength.
    is_graded = any(f.strength is not None or not f.holds for f in chain(*facts.values()))

    @cache
    def described(raw: Raw) -> str:
        node, description = _describe(raw, benchmark)
        triples.update(description)
        return node.value

    @cache
    def denial(raw: Raw, holds: bool) -> list[Rating]:
        """A no denies the attribute, and a yes what that is the lack of."""
        given = traits.attribute(raw.value, raw.relation)
        if not (lacked := given.denies if holds else given):
            return []
        triples.update(lacked.triples())
        return [Rating(lacked.node.value, denied=True)]

    def ratings(subject: Subject) -> Iterator[Rating]:
        for _, raw, strength, holds in facts.pop(subject):
            if strength is not None and (holds is None or threshold):
                holds = strength >= (threshold or THRESHOLD)
            grade = (strength or float(bool(holds))) if is_graded else None
            yield Rating(described(raw), bool(holds), strength=grade)
            # A benchmark's noughts say what annotators did not see, which denies nothing.
            if not benchmark and (holds or not strength):
                yield from denial(raw, bool(holds))

    return {subject: merged(ratings(subject)) for subject in list(facts)}, triples


def _mentions(
    ratings: dict[Subject, tuple[Rating, ...]], words: Callable[[str], str], labels: StrPath | None
) -> list[Mention]:
    choices = read_labels(labels, words) if labels else {}
    return [
        Mention(
            name,
            words(name) if words(name) != name else "",
            wnid,
            choices.get(identity_key(words(name)), ""),
            ratings=its,
        )
        for (name, wnid), its in ratings.items()
    ]


def _outline(mentions: Collection[Mention]) -> list[Triple]:
    """What the file speaks of, by which it is known again after a move."""
    return [
        triple
        for mention in mentions
        if name_key(name := mention.words or mention.name)
        for triple in new_class(wordnet_node(mention.wnid or name) or own_class(name), name)
    ]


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
    source = Source(
        reading.path.name, mint("graph", "attributes", short_digest(identity)), (), [origin]
    )
    return source, replace(reading, path=Path(source.name))


def _read(path: Path, scale: float | None) -> AttributeData:
    if not path.exists():
        raise KgzslError(f"{path} does not exist. Check the path.")
    if path.is_dir():
        path = benchmarks.matrix_in(path) or _only_file(path)
    elif path.name in benchmarks.FILES and path.name != benchmarks.SPLITS:
        path = benchmarks.matrix_in(path.parent) or path
    if path.stat().st_size > MAX_BYTES:
        raise KgzslError(f"{path} has more than {MAX_BYTES:,} bytes. Keep the rows that you need.")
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


def _limit(reading: AttributeData) -> None:
    """A cell may list several values, and each value of a measurement is an attribute."""
    limit_filled(reading.path, len(reading.facts))
    classes = len({fact.subject for fact in reading.facts})
    attributes = len({fact.attribute for fact in reading.facts})
    if classes + attributes > MAX_NAMED:
        raise KgzslError(
            f"{reading.path} has {classes:,} classes and {attributes:,} different attributes or "
            f"values, and the limit is {MAX_NAMED:,} together. Keep those that you need."
        )


def _distinct(reading: AttributeData) -> tuple[dict[Subject, list[Fact]], int]:
    """Take each subject's facts out of `reading`, without repeats, and count those."""
    facts, count = grouped((fact.subject, fact) for fact in reading.facts), len(reading.facts)
    reading.facts.clear()
    for subject, own in facts.items():
        first: dict[Raw, Fact] = {}
        for fact in own:
            if first.setdefault(fact.attribute, fact) != fact:
                raise KgzslError(
                    f"{reading.path} gives {subject.name} two different values for "
                    f"'{fact.attribute}'. Keep one of them."
                )
        own[:] = first.values()
    if not facts:
        raise KgzslError(f"{reading.path} holds no attributes. Check that it is the right file.")
    return facts, count - sum(map(len, facts.values()))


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
