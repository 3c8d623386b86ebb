"""The store on disk: a manifest that names the current one of several generations.

A generation holds an Oxigraph database and the arrays that it refers to, and never changes once
the manifest names it. A writer edits a hard-linked copy and then replaces the manifest, so a
write happens wholly or not at all, and readers never wait for it.
"""

import fcntl
import json
import os
import shutil
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import get_ident
from uuid import uuid4

import pyoxigraph as ox

from kgzsl._util.errors import KgzslError
from kgzsl._util.progress import log

FORMAT = 1
_MANIFEST = "kgzsl-store.json"
_LOCK = "kgzsl-store.lock"
_GENERATION = "generation-"
_STAGE = f"{_GENERATION}stage"  # is deleted like any unused generation
_writers: set[tuple[Path, int]] = set()  # the locks that this process holds, by store and thread


class Generation:
    """One state of the store, open for reading. No writer deletes it while it is open."""

    def __init__(self, path: Path) -> None:
        self.path = path
        handle = os.open(path, os.O_RDONLY)
        weakref.finalize(self, os.close, handle)
        fcntl.flock(handle, fcntl.LOCK_SH)
        self.db = ox.Store.read_only(str(path / "rdf"))


def current_generation(root: Path) -> Path | None:
    """The generation that the manifest names, or None where nothing was stored yet."""
    try:
        manifest = json.loads((root / _MANIFEST).read_bytes())
        if manifest["format"] > FORMAT:
            raise KgzslError(
                f"The store {root} has format {manifest['format']}, and this kgzsl reads up to "
                f"format {FORMAT}. Upgrade kgzsl."
            )
        return manifest["generation"] and root / manifest["generation"]
    except (FileNotFoundError, NotADirectoryError):
        if root.is_file() or (_has_files(root) and not (root / _LOCK).exists()):
            raise KgzslError(
                f"{root} is not a kgzsl store. Give --store a store, or a new or empty folder."
            ) from None
        if any(root.glob(f"{_GENERATION}*")) and not (root / _MANIFEST).exists():
            raise KgzslError(f"{root / _MANIFEST} is missing. Restore it from a backup.") from None
        return None
    except OSError as error:
        raise KgzslError(f"Cannot read {root}: {error.strerror}. Check its permissions.") from error
    except (ValueError, KeyError, TypeError) as error:
        raise KgzslError(f"{root / _MANIFEST} is damaged. Restore it from a backup.") from error


def home(root: Path) -> Path:
    """The store that `root` is, or that it stages changes for."""
    return home(root.parent) if root.name == _STAGE else root


def is_store(folder: Path) -> bool:
    return (folder / _MANIFEST).exists()


def open_generation(root: Path) -> Generation:
    """Open the current generation."""
    while path := current_generation(root):
        try:
            generation = Generation(path)
            if path == current_generation(root):  # else its deletion may have begun
                return generation
        except (OSError, RuntimeError) as error:
            if path == current_generation(root):  # else a writer has just replaced it
                raise KgzslError(
                    f"The store {root} is damaged ({error}). Restore it from a backup."
                ) from error
    raise KgzslError(
        f"There is no store at {home(root)}. Create one with `kgzsl load wordnet --root animal`, "
        "or name another with --store."
    )


@contextmanager
def next_generation(root: Path) -> Iterator[Path]:
    """Yield a copy of the current generation, and make it current if the block succeeds."""
    current_generation(root)  # refuses a folder that is not ours before anything is written
    root.mkdir(parents=True, exist_ok=True)
    with _locked(root):
        draft = root / f"{_GENERATION}{uuid4().hex[:12]}"
        _delete_unused(root)  # what a killed writer left may fill the disk
        try:
            if current_generation(root):
                _copy(open_generation(root).path, draft)  # opening refuses a damaged one
            else:  # from now on, generations without a manifest mean that it was lost
                _write_manifest(root, None)
            (draft / "arrays").mkdir(parents=True, exist_ok=True)
            yield draft
            _publish(root, draft)
        finally:
            _delete_unused(root)


@contextmanager
def staging_store(root: Path) -> Iterator[Path]:
    """Yield a private copy of the store, whose last state becomes the store's in one write."""
    with next_generation(root) as draft:
        stage = root / _STAGE
        stage.mkdir()
        _write_manifest(stage, current_generation(root) and draft.rename(stage / draft.name))
        yield stage
        shutil.rmtree(draft, ignore_errors=True)
        _copy(open_generation(stage).path, draft)


def copy_store(generation: Generation, root: Path) -> None:
    """Make a new store at `root` that has one generation of another."""
    with next_generation(root) as draft:
        shutil.rmtree(draft)
        _copy(generation.path, draft)


@contextmanager
def _locked(root: Path) -> Iterator[None]:
    writer = root.resolve(), get_ident()
    if writer in _writers:
        raise KgzslError(
            f"This code is inside a write to {root}, and would wait for itself. "
            "Within `staged()`, write to the store that it yields."
        )
    with (root / _LOCK).open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            log.warning("Waiting for another process to finish writing to %s", root)
            fcntl.flock(lock, fcntl.LOCK_EX)
        _writers.add(writer)
        try:
            yield
        finally:
            _writers.discard(writer)


def _has_files(folder: Path) -> bool:
    return any(not path.name.startswith(".") for path in folder.glob("*"))


def _copy(source: Path, target: Path) -> None:
    """Copy a generation. Files that never change are linked, where the file system can."""
    target.mkdir()
    for path in source.iterdir():
        if path.is_dir():
            _copy(path, target / path.name)
            continue
        with suppress(OSError):
            if path.suffix in (".sst", ".safetensors"):
                os.link(path, target / path.name)
                continue
        shutil.copyfile(path, target / path.name)


def _publish(root: Path, draft: Path) -> None:
    for diary in draft.glob("rdf/LOG*"):  # RocksDB's, which only tells this machine's paths
        diary.unlink()
    for path in [*draft.rglob("*"), draft, root]:
        _sync(path)
    _write_manifest(root, draft)


def _write_manifest(root: Path, generation: Path | None) -> None:
    new = root / f".{_MANIFEST}"
    new.write_text(json.dumps({"format": FORMAT, "generation": generation and generation.name}))
    _sync(new)
    new.replace(root / _MANIFEST)
    _sync(root)


def _sync(path: Path) -> None:
    with _opened(path) as handle:
        os.fsync(handle)


def _delete_unused(root: Path) -> None:
    """Delete the generations that are neither current nor open. The rest wait for a later write."""
    for path in set(root.glob(f"{_GENERATION}*")) - {current_generation(root)}:
        with suppress(OSError), _opened(path) as handle:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
            shutil.rmtree(path)


@contextmanager
def _opened(path: Path) -> Iterator[int]:
    handle = os.open(path, os.O_RDONLY)
    try:
        yield handle
    finally:
        os.close(handle)
