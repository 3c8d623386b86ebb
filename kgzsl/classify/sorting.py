"""Sort photos into a folder for each answer, by links or copies. No photo is moved or replaced."""

import filecmp
import os
import re
import shutil
from functools import cache
from hashlib import sha256
from itertools import chain, count
from pathlib import Path

from kgzsl._util.errors import KgzslError
from kgzsl._util.paths import StrPath
from kgzsl.classify.inputs import is_feature_file
from kgzsl.classify.results import Prediction
from kgzsl.encoders.photos import Photo
from kgzsl.store import ClassRef, KnowledgeStore
from kgzsl.store.folder import is_store
from kgzsl.store.vocab import is_synset

DOUBTFUL, NONE = "_doubtful", "_none"  # no class's folder starts with an underscore
_LONGEST_NAME = 200  # bytes; most file systems allow 255


class Pile:
    def __init__(self, folder: StrPath, store: KnowledgeStore) -> None:
        self._folder = Path(folder).expanduser().resolve()
        self._store = store
        if any(map(is_store, [self._folder, *self._folder.parents])):
            raise KgzslError(f"{folder} lies in a store. Sort the photos into a folder outside it.")
        self._name_of = cache(self._folder_name)

    def check(self, source: Photo) -> Photo:
        """Refuse what cannot be sorted, before any of it is read."""
        if not isinstance(source, Path) or is_feature_file(source):
            raise KgzslError(f"Only photo files can be sorted into folders, and {source} is none.")
        if source.is_dir() and self._folder.is_relative_to(source.resolve()):
            raise KgzslError(
                f"{self._folder} lies in {source}, whose photos would be sorted again and again. "
                "Sort them into a folder outside it."
            )
        return source

    def add(self, prediction: Prediction) -> None:
        answer, photo = prediction.answer, prediction.image
        folder = self._folder / (NONE if not answer else DOUBTFUL if answer.is_broad else "")
        folder /= self._name_of(answer.ref) if answer else ""
        names = chain([photo.name], (f"{photo.stem} ({n}){photo.suffix}" for n in count(2)))
        try:
            folder.mkdir(parents=True, exist_ok=True)
            for target in (folder / name for name in names):
                if not os.path.lexists(target):
                    _link_or_copy(photo.resolve(), target)
                    break
                if target.is_file() and filecmp.cmp(photo, target, shallow=False):
                    break  # it is there already
        except OSError as error:
            raise KgzslError(
                f"Cannot put {photo} into {folder}: {error.strerror}. Check that folder."
            ) from error

    def _folder_name(self, ref: ClassRef) -> str:
        """The label, with a mark if it had to change or is another class's too."""
        name = re.sub(r'[\x00-\x1f/\\:*?"<>|]', "-", ref.label).lstrip("._ ").rstrip(". ")
        name = name.encode()[:_LONGEST_NAME].decode(errors="ignore")
        labels = [sense.ref.label.casefold() for sense in self._store.classes.called(ref.label)]
        if name == ref.label and labels.count(name.casefold()) < 2:
            return name
        mark = ref.id if is_synset(ref.node) else sha256(ref.iri.encode()).hexdigest()[:8]
        return f"{name} ({mark})".strip()


def _link_or_copy(photo: Path, target: Path) -> None:
    try:
        target.hardlink_to(photo)
    except OSError:  # another drive, or one without hard links
        with photo.open("rb") as original, target.open("xb") as copy:
            try:
                shutil.copyfileobj(original, copy)
            except BaseException:
                target.unlink()
                raise
