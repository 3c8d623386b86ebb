"""Find the photos that a file of labels names, and the file of labels that a folder holds."""

import os
import unicodedata
from collections.abc import Collection
from contextlib import suppress
from functools import cache
from logging import DEBUG, WARNING
from pathlib import Path

from kgzsl._util.errors import KgzslError, some
from kgzsl._util.progress import log
from kgzsl._util.traversal import grouped
from kgzsl.datasets.labels import Labels, NoLabelsError, read_labels
from kgzsl.datasets.photos import PhotoList, subfolders
from kgzsl.encoders.finding import is_photo

TABLES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".json", ".jsonl")
_USUAL_NAMES = ["labels", "annotations", "_annotations.coco", "metadata"]
_SAMPLE = 50  # the files by which their folder is found


def listed_photos(path: Path, labels: Labels) -> PhotoList:
    """Those that are on disk and have one label. A notice counts the others."""
    if unfiled := [label for file, label in labels if not file]:
        raise KgzslError(f"A row of {path} has the label {unfiled[0]!r} and no file. Add its file.")
    if not labels:
        raise KgzslError(f"{path} lists no photos. Add a row for each.")
    disk = _Disk()
    files = list(dict.fromkeys(file for file, _ in labels))
    folder = _folder_of(path, files, disk)
    if folder != path.parent:
        log.info("Taking the photos of %s from %s", path, folder)
    photos = {file: disk.find(folder, file) for file in files}
    found = grouped((photo, label) for file, label in labels if (photo := photos[file]))
    names = {photo: set(its) - {""} for photo, its in found.items()}
    left_out = {
        f"are not in {folder}": [file for file in files if not photos[file]],
        "have no label": [photo.name for photo, its in names.items() if not its],
        "have several labels": [photo.name for photo, its in names.items() if len(its) > 1],
    }
    for cause, which in left_out.items():
        if which:
            count = f"{len(which):,} of the {len(files):,} photos"
            log.warning("Leaving out %s of %s, which %s: %s", count, path, cause, some(which, 3))
    if single := {photo: min(its) for photo, its in names.items() if len(its) == 1}:
        return PhotoList(path, folder, single)
    raise KgzslError(f"No photo of {path} has exactly one label. Give each one.")


def labelled_by_table(folder: Path) -> PhotoList | None:
    """The photos of a folder's own labels.csv, or of the like where it has no class folders."""
    has_classes = len(subfolders(folder)) > 1
    stems = ["labels"] if has_classes else _USUAL_NAMES
    found = {}
    for path in sorted(folder.iterdir()):
        if path.stem.lower() in stems and path.suffix.lower() in TABLES and path.is_file():
            try:
                found[path] = read_labels(path)
            except NoLabelsError as error:  # it may well list the classes, or map them
                log.log(DEBUG if has_classes else WARNING, "%s", error)
    if len(found) > 1:
        names = some(path.name for path in found)
        raise KgzslError(f"Several files label the photos of {folder}: {names}. Give one of them.")
    for path, labels in found.items():
        log.info("Taking the labels from %s", path)
        return listed_photos(path, labels)
    return None


def _folder_of(table: Path, files: list[str], disk: "_Disk") -> Path:
    """The table's own folder or, as in COCO's layout, one in or beside it."""
    sample = files[:: len(files) // _SAMPLE + 1]
    own, above = table.parent, Path(os.path.normpath(table.parent / os.pardir))
    inside = _within(own)
    for folders in ([own], inside, [above], [f for f in _within(above) if f not in inside]):
        counts = {f: sum(1 for file in sample if disk.find(f, file)) for f in folders}
        # Of a large data set, only a few photos may have been fetched.
        if len(files) > len(sample) and not any(counts.values()) and folders in ([own], inside):
            counts = {f: int(any(disk.find(f, file) for file in files)) for f in folders}
        if not any(counts.values()):
            continue
        best = [folder for folder, count in counts.items() if count == max(counts.values())]
        best = [folder for folder in best if folder.name in table.stem] or best
        if len(best) > 1:
            raise KgzslError(
                f"The photos of {table} could be those in {some(best)}. Move it to their folder."
            )
        return best[0]
    raise KgzslError(
        f"Found none of the photos of {table}, such as {some(files, 2)}. Move it to their folder, "
        "or write their paths from its own."
    )


def _within(folder: Path) -> Collection[Path]:
    with suppress(OSError):
        images = subfolders(folder / "images") if (folder / "images").is_dir() else []
        return [*subfolders(folder), *images]
    return []


class _Disk:
    """Finds a photo as Windows or a Mac wrote its path, or without its extension."""

    def __init__(self) -> None:
        self._photos = cache(_photos_by_name)

    def find(self, folder: Path, file: str) -> Path | None:
        path = Path(os.path.normpath(folder / file.replace("\\", "/")))
        found = self._photos(path.parent).get(_plain(path.name), [])
        return path if path in found else found[0] if len(found) == 1 else None


def _photos_by_name(folder: Path) -> dict[str, list[Path]]:
    try:
        photos = [path for path in folder.iterdir() if is_photo(path.name)]
    except (OSError, ValueError):
        return {}
    return grouped((_plain(name), path) for path in photos for name in (path.name, path.stem))


def _plain(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())
