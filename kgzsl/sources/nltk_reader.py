"""NLTK's reader, fitted to WordNet 3.0 as Debian ships it."""

import io
from functools import cached_property
from pathlib import Path
from typing import Any

from nltk.corpus.reader.wordnet import WordNetCorpusReader
from nltk.data import SeekableUnicodeStreamReader

from kgzsl.sources.synsets import sense_counts

# WordNet's lexicographer files, in order. NLTK needs this table, and Debian does not ship it.
_NOUN_FILES = """Tops act animal artifact attribute body cognition communication event feeling food
group location motive object person phenomenon plant possession process quantity relation shape
state substance time"""
_VERB_FILES = """body change cognition communication competition consumption contact creation
emotion motion perception possession social stative weather"""
_LEXNAMES = [
    *["adj.all", "adj.pert", "adv.all"],
    *(f"noun.{name}" for name in _NOUN_FILES.split()),
    *(f"verb.{name}" for name in _VERB_FILES.split()),
    "adj.ppl",
]


class Lexicon(WordNetCorpusReader):
    """NLTK's reader, for English alone."""

    def open(self, file: str) -> Any:
        """Open a file of the folder that the user chose, as the rest of kgzsl does.

        NLTK's own opener refuses links, and files that a group may write or another user owns.
        """
        if file == "lexnames":
            return io.StringIO("".join(f"{i} {name} 0\n" for i, name in enumerate(_LEXNAMES)))
        return SeekableUnicodeStreamReader(Path(self.root.path, file).open("rb"), "utf-8")

    def map_wn(self, version: str = "wordnet") -> None:
        """Skip the mapping between versions, which only other languages need."""

    def lemma_count(self, lemma: Any) -> int:
        """How often a sense occurs in WordNet's tagged corpus. NLTK searches the file each time."""
        return self._counts.get(lemma.key(), 0)

    @cached_property
    def _counts(self) -> dict[str, int]:
        return sense_counts(Path(self.root.path))
