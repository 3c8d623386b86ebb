"""Open WordNet 3.0 through NLTK, which takes over a second to import."""

import warnings
from functools import cache
from pathlib import Path
from typing import Any

from kgzsl.sources.synsets import checked_folder, incomplete


@cache
def open_wordnet(folder: Path | None = None) -> Any:
    """The WordNet in `folder`, or else the cached one. Any version but 3.0 is refused."""
    import nltk

    from kgzsl.sources.nltk_reader import Lexicon

    folder = checked_folder(folder)
    nltk.data.path.append(str(folder))  # NLTK takes no root outside its data path
    try:
        with warnings.catch_warnings(action="ignore"):  # that other languages are missing
            return Lexicon(nltk.data.FileSystemPathPointer(str(folder)), None)
    except OSError as error:
        raise incomplete(folder, error) from error
