"""Labelled data: photos in folders or in a table, and files of their features."""

from pathlib import Path

from kgzsl._util.errors import KgzslError
from kgzsl._util.paths import StrPath
from kgzsl.datasets.dataset import UNLABELLED, Dataset
from kgzsl.datasets.features import FeatureFile
from kgzsl.datasets.labels import read_labels
from kgzsl.datasets.listed import TABLES, labelled_by_table, listed_photos
from kgzsl.datasets.photos import PhotoFolders, PhotoList, PhotoSet
from kgzsl.encoders.finding import photos_under

__all__ = ["Dataset", "PhotoSet", "has_photos", "open_dataset", "open_photos"]


def open_dataset(path: StrPath) -> Dataset:
    """Labelled photos, as `open_photos` finds them, or a file of their features."""
    path = Path(path)
    data = open_photos(path) if has_photos(path) or not path.exists() else FeatureFile(path)
    if data.names == [UNLABELLED]:
        raise KgzslError(
            f"The photos of {path} have no labels. Put them in one folder for each class, or give "
            "a table with the columns file and label, such as a labels.csv in their folder."
        )
    return data


def open_photos(path: Path) -> PhotoSet:
    """A table or COCO file of labels, a folder with one, or a folder of class folders.

    The photos of any other folder are `UNLABELLED`.
    """
    if not path.exists():
        raise KgzslError(f"{path} does not exist. Check the path.")
    if not has_photos(path):
        raise KgzslError(f"{path} is no folder of photos, and no table of their labels. Give one.")
    if not path.is_dir():
        return listed_photos(path, read_labels(path))
    if listed := labelled_by_table(path):
        return listed
    if (folders := PhotoFolders(path)).names:
        return folders
    if unlabelled := dict.fromkeys(photos_under(path), UNLABELLED):
        return PhotoList(path, path, unlabelled)
    raise KgzslError(f"{path} has no folders of photos. Give it one folder for each class.")


def has_photos(path: Path) -> bool:
    """Whether data is photos, and not their features."""
    return path.is_dir() or path.suffix.lower() in TABLES
