"""The sides that rows run, and the stores and photos that they need, each made on first need."""

import json
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from unittest.mock import patch
from uuid import uuid4

from benchmarks.measure import Cost, run_python
from kgzsl._util.paths import cache_dir
from tests.sources.dbpedia.virtuoso import INSTALLED, virtuoso

LONG = 900  # seconds for making an input, which may have to fill the text caches


class SkippedError(Exception):
    """A row cannot be measured here."""


@dataclass
class Bench:
    folder: Path
    data: Path | None
    device: str
    quick: bool
    memory: float  # bytes

    def python(self, *arguments: object, seconds: float = 120) -> Cost:
        return run_python(list(arguments), seconds, self.memory)

    def cli(self, store: Path, *arguments: object, seconds: float = 120) -> Cost:
        return self.python("-m", "kgzsl", "--store", store, *arguments, seconds=seconds)

    def call(self, name: str, *arguments: object, seconds: float = 120) -> tuple[Cost, Cost]:
        """The cost of a function in this package, and of its whole process."""
        command = ["benchmarks.measure", f"benchmarks.{name}", json.dumps(arguments, default=str)]
        whole = self.python("-m", *command, seconds=seconds)
        return whole if whole.failure else replace(whole, amount=float(whole.output)), whole

    @contextmanager
    def empty_cache(self) -> Iterator[None]:
        """As on a user's first run, but for the downloads."""
        (cache := self.scratch()).mkdir()
        for folder in filter(Path.is_dir, cache_dir().iterdir()):
            (cache / folder.name).symlink_to(folder)
        with patch.dict(os.environ, KGZSL_CACHE=str(cache)):
            yield

    def sizes[T](self, usual: T, large: T, tiny: T) -> list[T]:
        return [tiny] if self.quick else [usual, large]

    def scratch(self, original: Path | None = None) -> Path:
        """A new path, or a copy of a store. It is deleted after the row."""
        path = self.folder / "scratch" / uuid4().hex
        path.parent.mkdir(exist_ok=True)
        return shutil.copytree(original, path, copy_function=_share) if original else path

    def made(self, function: str, *arguments: object) -> Path:
        """The file or folder that a function of `inputs` writes."""
        name = "-".join(Path(str(part)).name for part in [function, *arguments])
        target = self.folder / name
        return self._kept(target, lambda new: self.need(f"inputs:{function}", new, *arguments))

    def need(self, name: str, *arguments: object) -> None:
        _require(self.call(name, *arguments, seconds=LONG)[1])

    def animals(self) -> Path:
        """WordNet's animals with all knowledge at hand, and the runs `all` and then `split`."""

        def make(store: Path) -> None:
            root = "feline" if self.quick else "animal"
            _require(self.cli(store, "load", "wordnet", "--root", root, seconds=LONG))
            if self.data and INSTALLED:
                with self.dbpedia() as url:
                    _require(self.cli(store, "load", "dbpedia", "--endpoint", url, seconds=LONG))
            self.need("inputs:train_animals", store, None if self.quick else self.data)

        return self._kept(self.folder / "animals", make)

    def nouns(self) -> Path:
        """All nouns without their text, and a run on 4,970 unseen classes."""
        return self.made("nouns", self.data)

    def dbpedia(self):
        if not (self.data and INSTALLED):
            raise SkippedError("needs KGZSL_TEST_DATA and Virtuoso")
        graphs = {"http://dbpedia.org": self.data / "dbpedia/animals-stand-in.ttl"}
        return virtuoso(graphs, max_rows=10_000)

    def _kept(self, target: Path, make: Callable[[Path], None]) -> Path:
        if not target.exists():
            make(new := self.scratch())
            new.rename(target)
        return target


def _require(cost: Cost) -> None:
    if cost.failure:
        raise SkippedError(f"making its input {cost.failure}")


def _share(source: str, target: str) -> None:
    (os.link if source.endswith((".sst", ".safetensors")) else shutil.copyfile)(source, target)
