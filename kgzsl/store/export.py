"""Write graphs of the store as one RDF document, with their arrays in a folder beside it."""

import gzip
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyoxigraph as ox

from kgzsl._util.errors import KgzslError
from kgzsl._util.paths import StrPath
from kgzsl._util.progress import log
from kgzsl.store.arrays import read_arrays
from kgzsl.store.backups import EarlierExport, array_files, graph_triples, kind_of, source_digest
from kgzsl.store.edits import EDITS
from kgzsl.store.folder import Generation
from kgzsl.store.origins import pathless, without_paths
from kgzsl.store.overwriting import check_output
from kgzsl.store.syntax import is_gzipped, syntax_of
from kgzsl.store.transaction import Transaction, derived_graph
from kgzsl.store.vocab import KG, PREFIXES


def export(
    state: Generation, chosen: Sequence[ox.NamedNode], path: StrPath | None, format: str | None
) -> None:
    """Write the `chosen` graphs, or all, to `path` or standard output."""
    target = Path(path or "standard-output.trig").expanduser()
    syntax = syntax_of(target, format)
    graphs: list[Any] = [*chosen, *map(derived_graph, chosen)] or list(state.db.named_graphs())
    if EDITS in chosen and not syntax.supports_datasets:
        raise KgzslError("Edits load again only as a graph. Export them to a .trig or .nq file.")
    earlier = EarlierExport(state.db, graphs, syntax)
    if path:
        check_output(target, "export", earlier.is_export)
    arrays = array_files(
        quad.triple
        for graph in graphs
        for quad in state.db.quads_for_pattern(None, KG.arrays, None, graph)
    )
    if arrays and not (path and syntax.supports_datasets):
        log.warning("This export leaves out the arrays of runs. A .trig or .nq file keeps them.")
        arrays.clear()
    content: Any = (
        _quads_with_digests(state.db, graphs)
        if syntax.supports_datasets
        else (t for graph in graphs for t in _triples(state.db, graph, as_edited=not chosen))
    )
    if path is None:
        ox.serialize(content, sys.stdout.buffer, syntax, prefixes=PREFIXES)
        return
    try:
        with TemporaryDirectory(dir=target.parent) as scratch:  # a failure spares an older export
            draft = Path(scratch, target.name)
            output: Any = gzip.open(draft, "wb") if is_gzipped(target) else draft.open("wb")  # noqa: SIM115
            with output:
                ox.serialize(content, output, syntax, prefixes=PREFIXES)
            for file in state.path.glob("arrays/*"):
                if file.name in arrays:
                    _sidecar(target).mkdir(exist_ok=True)
                    copy = shutil.copyfile(file, Path(scratch, file.name))
                    copy.replace(_sidecar(target) / file.name)
            draft.replace(target)
        if not _shares_sidecar(target):
            for name in earlier.arrays - arrays:
                (_sidecar(target) / name).unlink(missing_ok=True)
    except OSError as error:
        raise KgzslError(f"Cannot write {path}: {error.strerror}. Choose another path.") from error
    if arrays:
        log.info("The arrays are in %s. Keep that folder with the file.", _sidecar(target))


def restore_arrays(
    transaction: Transaction, triples: Iterable[ox.Triple], export: Path, notes: list[str]
) -> Iterator[ox.Triple]:
    """Pass `triples` on, and save the arrays that they name from the folder beside `export`."""
    folder = _sidecar(export)
    for triple in triples:
        if triple.predicate == KG.arrays and isinstance(triple.object, ox.Literal):
            if folder.is_dir():
                file = transaction.save_arrays(read_arrays(folder, triple.object.value, check=True))
                triple = ox.Triple(triple.subject, KG.arrays, file)
            else:
                notes.append(f"Its arrays were not loaded, since there is no folder {folder}.")
        yield triple


def _sidecar(export: Path) -> Path:
    """The folder of an export's arrays, whether or not the file was gzipped since."""
    return Path(f"{export.with_suffix('') if is_gzipped(export) else export}.arrays")


def _shares_sidecar(export: Path) -> bool:
    plain = _sidecar(export).with_suffix("")
    return plain.exists() and Path(f"{plain}.gz").exists()


def _triples(db: ox.Store, graph: ox.NamedNode, as_edited: bool = False) -> list[ox.Triple]:
    triples = graph_triples(db, graph)
    shown = [triple for triple in triples if ox.Quad(*triple) in db] if as_edited else triples
    return list(without_paths(graph, shown))


def _quads_with_digests(db: ox.Store, graphs: Iterable[ox.NamedNode]) -> Iterator[ox.Quad]:
    for graph in graphs:
        name, triples = pathless(graph), _triples(db, graph)
        yield from (ox.Quad(s, p, o, name) for s, p, o in triples)
        if kind_of(name, triples) == KG.Source:
            mark = source_digest(name, triples)
            yield ox.Quad(mark.subject, mark.predicate, mark.object, derived_graph(name))
