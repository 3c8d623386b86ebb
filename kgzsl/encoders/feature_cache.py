"""A bounded per-user cache of the features of photo files, by their content."""

import hashlib
import sqlite3
from collections.abc import Collection, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from kgzsl._util.devices import fastest_dtype, prefers_int8
from kgzsl._util.local_files import content_of
from kgzsl._util.paths import cache_dir
from kgzsl.encoders.photos import Photo

MAX_BYTES = 2**30  # about 250,000 photos with the default backbone

_SCHEMA = "CREATE TABLE IF NOT EXISTS photos (key PRIMARY KEY, features)"
_SIZE = """SELECT (page_count - freelist_count) * page_size
    FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
_DROP_OLDEST = "DELETE FROM photos WHERE rowid IN (SELECT rowid FROM photos ORDER BY rowid LIMIT ?)"


class Stamp(NamedTuple):
    """It differs once a file has changed."""

    size: int
    changed: int


def stamps(photos: Iterable[Photo]) -> dict[Path, Stamp]:
    """Of the files. Photos in memory get none, and so leave no trace in the cache."""
    found = {}
    for file in (photo for photo in photos if isinstance(photo, Path)):
        with suppress(OSError):
            status = file.stat()
            found[file] = Stamp(status.st_size, status.st_ctime_ns)
    return found


class FeatureCache:
    """What one backbone computes on one kind of device. The oldest rows make room for new ones."""

    def __init__(self, backbone: str, device: torch.device, approximate: bool = False) -> None:
        precision = torch.int8 if approximate and prefers_int8(device) else fastest_dtype(device)
        self._job = f"{version('kgzsl')} {content_of(backbone)} {precision}".encode()
        self._db = sqlite3.connect(
            cache_dir() / "photos.sqlite", timeout=60, check_same_thread=False
        )
        self._db.execute(_SCHEMA)

    def keys(self, files: Collection[Path]) -> dict[Photo, bytes]:
        """Files that cannot be opened get none."""
        with ThreadPoolExecutor(torch.get_num_threads()) as pool:
            keys = zip(files, pool.map(self._key, files), strict=True)
        return {file: key for file, key in keys if key}

    def get(self, key: bytes) -> Tensor | None:
        row = self._db.execute("SELECT features FROM photos WHERE key = ?", [key]).fetchone()
        return torch.tensor(np.frombuffer(row[0], np.float32)) if row else None

    def update(self, features: Mapping[bytes, Tensor]) -> None:
        rows = [(key, row.numpy().tobytes()) for key, row in features.items()]
        with suppress(sqlite3.OperationalError), self._db as db:  # a full disk costs no answer
            db.executemany("INSERT OR REPLACE INTO photos VALUES (?, ?)", rows)
            if db.execute(_SIZE).fetchone()[0] > MAX_BYTES:
                db.execute(_DROP_OLDEST, [2 * len(rows)])  # twice, as new rows may be wider

    def close(self) -> None:
        self._db.close()

    def _key(self, path: Path) -> bytes | None:
        with suppress(OSError), path.open("rb") as file:
            return hashlib.file_digest(file, lambda: hashlib.sha256(self._job)).digest()
        return None
