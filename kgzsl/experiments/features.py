"""Features that are extracted once, for all the runs of a comparison."""

import os
from pathlib import Path

from kgzsl._util.errors import KgzslError, some
from kgzsl._util.progress import log
from kgzsl.datasets import has_photos, open_photos
from kgzsl.datasets.embedding import embed
from kgzsl.datasets.features import FeatureFile
from kgzsl.encoders.backbones import full_name


class FeatureFolder:
    """Keeps the features of each folder of photos as `<folder name>-<backbone>.safetensors`."""

    def __init__(self, path: Path, device: str) -> None:
        self._path = path
        self._device = device
        self._files: dict[tuple[Path, str], Path] = {}

    def features(self, data: Path, backbone: str) -> Path:
        """A file of the features of `data`, which may be such a file already."""
        if not has_photos(data):
            return data
        key = data.resolve(), backbone
        if key not in self._files:
            self._files[key] = self._extract(data, full_name(backbone))
        return self._files[key]

    def _extract(self, folder: Path, backbone: str) -> Path:
        name = Path(os.path.normpath(folder.absolute())).name
        file = self._path / f"{name}-{backbone.replace('/', '--')}.safetensors"
        if file in self._files.values():
            raise KgzslError(f"Two folders would share {file.name}. Rename {folder}.")
        if file.exists():
            _require_same_photos(file, folder)
            log.info("Reusing %s", file)
            return file
        try:
            self._path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise KgzslError(
                f"Cannot use {self._path}: {error.strerror}. Name a folder."
            ) from error
        log.info("%s", embed(folder, file, backbone=backbone, device=self._device))
        return file


def _require_same_photos(file: Path, folder: Path) -> None:
    """Refuse features of other photos, as far as their names and times tell."""
    if not (embedded := set(FeatureFile(file).images())):
        return
    data = open_photos(folder)
    present = {os.path.relpath(photo, data.folder) for photo in data.photos(data.names)}
    if gone := sorted(embedded - present):
        raise KgzslError(f"{file} is of other photos: {folder} lacks {some(gone, 2)}. Delete it.")
    saved = file.stat().st_mtime
    if newer := sorted(name for name in embedded if (data.folder / name).stat().st_mtime > saved):
        raise KgzslError(f"{some(newer, 2)} changed after {file} was written. Delete that file.")
    if added := sorted(present - embedded):
        log.warning("%s lacks %s. If they are new, delete it.", file, some(added, 2))
