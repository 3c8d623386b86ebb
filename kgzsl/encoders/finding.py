"""Find photos on disk."""

import os
import re
from collections.abc import Iterable, Iterator, Set
from pathlib import Path

from kgzsl._util.errors import KgzslError
from kgzsl._util.paths import StrPath

_EXTENSION = re.compile(
    r"\.(jpe?g|jpe|jfif|png|webp|bmp|gif|tiff?|avif|ppm|hei[cf])", re.IGNORECASE
)


def find_photos(paths: Iterable[StrPath]) -> Iterator[Path]:
    """The given files, and the photos at any depth under the given folders."""
    for path in map(Path, paths):
        if not path.exists():
            raise KgzslError(f"{path} does not exist. Check the path.")
        if path.is_dir() and not any(photos_under(path)):
            raise KgzslError(
                f"{path} holds no photos. Give JPEG, PNG or WebP files, or their folder."
            )
        yield from photos_under(path) if path.is_dir() else [path]


def photos_under(folder: Path, others: Set[Path] = frozenset()) -> Iterator[Path]:
    """Each photo once. Links are followed, unless they lead up, back in, or into the `others`.

    `others` are resolved folders whose photos are not this one's.
    """
    above = {*folder.resolve().parents, *map(Path.resolve, folder.absolute().parents)}
    entered = {folder.resolve()}

    def enter(child: Path) -> bool:
        if not child.is_symlink():
            return child.resolve() not in entered
        lineage = [target := child.resolve(), *target.parents]
        if target in above or any(place in entered or place in others for place in lineage):
            return False
        entered.add(target)
        return True

    for parent, folders, files in os.walk(folder, followlinks=True):
        folders[:] = [n for n in sorted(filter(is_visible, folders)) if enter(Path(parent, n))]
        paths = (Path(parent, name) for name in sorted(filter(is_visible, files)))
        yield from (path for path in paths if is_photo(path.name))


def is_photo(name: str) -> bool:
    return bool(_EXTENSION.fullmatch(name[name.rfind(".") :]))


def is_visible(name: str) -> bool:
    return not name.startswith((".", "__MACOSX"))
