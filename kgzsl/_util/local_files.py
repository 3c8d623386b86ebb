"""Name a user's model or file of vectors by its content, and not by where it lies."""

import hashlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from kgzsl._util.cache import cached
from kgzsl._util.errors import KgzslError
from kgzsl._util.paths import StrPath, cache_dir

_NAME = re.compile(r"\./(.*)#([0-9a-f]{12})", re.DOTALL)


def local_name_of(path: StrPath) -> str:
    """A name such as `./models/clip#3f2a9c0d1e4b`, which `locate` leads back to the content."""
    path, here = Path(path).resolve(), Path.cwd()
    digest = _digest(path)
    _hint(digest).write_bytes(os.fsencode(path))
    return f"./{path.relative_to(here) if path.is_relative_to(here) else path.name}#{digest}"


def is_local_name(name: str) -> bool:
    return bool(_NAME.fullmatch(name))


def content_of(name: str) -> str:
    """What two names have in common exactly when they name the same model.

    >>> content_of("./models/clip#3f2a9c0d1e4b"), content_of("resnet50.tv_in1k")
    ('3f2a9c0d1e4b', 'resnet50.tv_in1k')
    """
    return match[2] if (match := _NAME.fullmatch(name)) else name


def locate(name: str) -> str:
    """The path for a local name: under the working folder, or else where it was last seen.

    Any other name is returned as it is.
    """
    if not (match := _NAME.fullmatch(name)):
        return name
    relative, digest = match.groups()
    hints = [os.fsdecode(_hint(digest).read_bytes())] if _hint(digest).exists() else []
    for path in map(Path, [relative, *hints]):
        if path.exists() and _digest(path.resolve()) == digest:
            return str(path.resolve())
    raise KgzslError(
        f"{relative} has moved or changed since the run was trained. "
        "Put it back under the working folder, or train again."
    )


def _hint(digest: str) -> Path:
    return cache_dir() / f"{digest}.path"


def _digest(path: Path) -> str:
    """Files are read again only once their size or time has changed."""
    inside = (file for file in sorted(path.glob("*")) + sorted(path.glob("[!.]*/*")))
    files = [file for file in inside if file.is_file()] if path.is_dir() else [path]
    states = [ascii((str(f), f.stat().st_size, f.stat().st_mtime_ns)) for f in files]

    def read(new: list[str]) -> Iterator[bytes]:
        for state in new:
            with files[states.index(state)].open("rb") as file:
                yield hashlib.file_digest(file, "sha256").digest()

    return hashlib.sha256(b"".join(cached("digest", states, read))).hexdigest()[:12]
