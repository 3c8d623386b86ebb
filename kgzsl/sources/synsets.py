"""Read noun synsets straight from WordNet's files, several times as fast as NLTK does."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pyoxigraph import NamedNode

from kgzsl._util.errors import KgzslError
from kgzsl._util.traversal import grouped
from kgzsl.sources.resources import wordnet_dir
from kgzsl.store.vocab import PREFIXES

# The pointer symbols of data.noun.
PARENT, INSTANCE_OF, CHILD, INSTANCE, MEMBER_OF, PART = "@", "@i", "~", "~i", "#m", "%p"
_SERVAL_OFFSET = 2126139
_EXAMPLE = re.compile(r'".*?"')


@dataclass(frozen=True, eq=False, slots=True)
class Synset:
    node: NamedNode
    name: str  # as in serval.n.01
    file: int  # the number of its lexicographer file
    lemmas: dict[str, str]  # each name, with its sense key
    definition: str
    pointers: dict[str, list[str]]  # offsets, by symbol


class NounSynsets:
    """The noun synsets in a folder of WordNet 3.0, each parsed on first need."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = checked_folder(folder)
        self._lines = {line[:8]: line for line in _lines(self.folder / "data.noun")}
        self.index = dict(line.split(" ", 1) for line in _lines(self.folder / "index.noun"))
        self._parsed: dict[str, Synset] = {}

    def __len__(self) -> int:
        return len(self._lines)

    def __iter__(self) -> Iterator[Synset]:
        return map(self.__getitem__, self._lines)

    def __getitem__(self, offset: str) -> Synset:
        if offset not in self._parsed:
            self._parsed[offset] = self._parse(offset)
        return self._parsed[offset]

    def __contains__(self, offset: object) -> bool:
        return offset in self._lines

    def offsets(self, word: str) -> list[str]:
        """The senses of a word in lower case with underscores, commonest first."""
        entry = self.index.get(word, "").split()
        return entry[-int(entry[1]) :] if entry else []

    def linked(self, synset: Synset, *symbols: str) -> list[Synset]:
        return [self[offset] for symbol in symbols for offset in synset.pointers.get(symbol, ())]

    @cached_property
    def uses(self) -> dict[str, int]:
        return sense_counts(self.folder)

    def _parse(self, offset: str) -> Synset:
        columns, _, gloss = self._lines[offset].partition("|")
        _, file, _, count, *fields = columns.split()
        end = 2 * int(count, 16)
        words, links = fields[:end], iter(fields[end + 1 :])
        first = words[0].lower()
        sense = self.offsets(first).index(offset) + 1
        return Synset(
            NamedNode(f"{PREFIXES['wn']}{offset}-n"),
            f"{first}.n.{sense:02d}",
            int(file),
            {
                word.replace("_", " "): f"{word.lower()}%1:{file}:{int(number, 16):02d}::"
                for word, number in zip(words[::2], words[1::2], strict=True)
            },
            _EXAMPLE.sub("", gloss).strip().strip("; "),
            grouped(
                (symbol, target)
                for symbol, target, pos, lemmas in zip(links, links, links, links, strict=True)
                if pos == "n" and lemmas == "0000"  # a link between whole synsets
            ),
        )


def sense_counts(folder: Path) -> dict[str, int]:
    """How often each sense key occurs in WordNet's tagged corpus."""
    return {key: int(count) for key, _, count in map(str.split, _lines(folder / "cntlist.rev"))}


def checked_folder(folder: Path | None) -> Path:
    """`folder`, or else that of the cached WordNet. Any version but 3.0 is refused."""
    folder = (folder or wordnet_dir()).resolve()
    try:
        with (folder / "data.noun").open("rb") as nouns:
            stated = re.search(rb"Word[Nn]et (\d[\w.+]*) Copyright", nouns.read(4000))
            nouns.seek(_SERVAL_OFFSET)
            offsets_match = b" serval " in nouns.readline()
    except OSError as error:
        raise KgzslError(
            f"{folder} has no data.noun. Give the folder of WordNet's files."
        ) from error
    version = stated[1].decode() if stated else "of an unknown version"
    if version != "3.0" or not offsets_match:
        found = "3.0 with other offsets" if version == "3.0" else version
        raise KgzslError(
            f"{folder} holds WordNet {found}, but ImageNet's ids are offsets of version 3.0. "
            "Leave out --path, and kgzsl fetches that version."
        )
    return folder


def incomplete(folder: Path, error: OSError) -> KgzslError:
    return KgzslError(f"The WordNet in {folder} is incomplete ({error}). Copy it again.")


def _lines(path: Path) -> list[str]:
    """A file's entries. Its licence is indented."""
    try:
        return [line for line in path.read_text("utf-8").splitlines() if line[:1].strip()]
    except OSError as error:
        raise incomplete(path.parent, error) from error
