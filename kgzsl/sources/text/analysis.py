"""Run spaCy over descriptions, and gather the traits and keywords of each."""

import io
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from functools import cache
from typing import Any

from kgzsl._util.imports import import_spacy
from kgzsl._util.progress import track
from kgzsl.sources.resources import spacy_model_dir
from kgzsl.sources.text.cues import is_prose
from kgzsl.sources.text.keywords import Keyword, keywords
from kgzsl.sources.text.sentences import mine
from kgzsl.sources.traits.model import Wording

_GLOSS_WORDS = 30
_PROSE_PIPES = ["parser", "ner", "textrank"]


@cache
def _pipeline() -> Any:
    spacy = import_spacy()
    with redirect_stdout(io.StringIO()):  # it prints where it finds its files
        import pytextrank  # noqa: F401  (registers the pipe)

    nlp = spacy.load(spacy_model_dir(), exclude=["senter"])
    nlp.add_pipe("textrank")
    return nlp


def parse(text: str) -> Any:
    """spaCy's reading of one text, with its syntax."""
    return _pipeline()(text, disable=["ner", "textrank"])


def analyse(
    described: Sequence[tuple[str, list[str]]],
) -> Iterator[tuple[list[Wording], list[Keyword]]]:
    """The traits and keywords of each text, given with the names of what it describes.

    A short gloss is only tagged: the parser misreads verbless fragments, and TextRank would keep
    all of its few nouns.
    """
    nlp, texts = _pipeline(), [text for text, _ in described]
    glosses = nlp.pipe(filter(_is_gloss, texts), disable=_PROSE_PIPES, batch_size=128)
    prose = nlp.pipe((text for text in texts if not _is_gloss(text)), batch_size=16)
    for text, names in track(described, "Reading descriptions"):
        doc = next(glosses if _is_gloss(text) else prose)
        yield mine(doc, names), keywords(doc, names)


def _is_gloss(text: str) -> bool:
    return len(text.split()) <= _GLOSS_WORDS and not is_prose(text)
