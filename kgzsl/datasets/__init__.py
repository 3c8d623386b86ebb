"""Labelled data: folders of photos, and files of their features."""

from pathlib import Path

from kgzsl._util.errors import KgzslError
from kgzsl._util.paths import StrPath
from kgzsl.datasets.dataset import Dataset
from kgzsl.datasets.features import FeatureFile
from kgzsl.datasets.folders import PhotoFolders

__all__ = ["Dataset", "open_dataset"]


def open_dataset(path: StrPath) -> Dataset:
    """A folder with one folder of photos for each class, or a file of features."""
    if not Path(path).exists():
        raise KgzslError(f"{path} does not exist. Check the path.")
    return PhotoFolders(Path(path)) if Path(path).is_dir() else FeatureFile(Path(path))
