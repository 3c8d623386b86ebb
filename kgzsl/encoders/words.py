"""Embed names with a user's GloVe or word2vec text file."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from kgzsl._util.cache import cached
from kgzsl._util.errors import KgzslError

Vector = NDArray[np.float32]


def embed_names(names: Sequence[Sequence[str]], path: Path) -> list[Vector | None]:
    """For each class the mean vector of its names, or None where the file knows none of them.

    A name is looked up whole (`sea_horse`), and otherwise is the mean of its known words.
    """
    tokens = sorted({token for group in names for name in group for token in _tokens(name)})
    if not path.is_file():
        raise KgzslError(f"The word vectors {path} are missing. Put them back, or train again.")
    stat = path.stat()
    job = f"words {path.resolve()} {stat.st_size} {stat.st_mtime_ns}"

    def read(new: list[str]) -> list[bytes]:
        found = _read_vectors(path, set(new))
        return [found[token].tobytes() if token in found else b"" for token in new]

    rows = zip(tokens, cached(job, tokens, read), strict=True)
    table = {token: np.frombuffer(row, np.float32) for token, row in rows if row}

    def embed(name: str) -> Vector | None:
        whole, *words = _tokens(name)
        return table[whole] if whole in table else _mean([table.get(word) for word in words])

    return [_mean([embed(name) for name in group]) for group in names]


def _tokens(name: str) -> list[str]:
    return [name.lower().replace(" ", "_"), *re.findall(r"[^\W_]+", name.lower())]


def _mean(vectors: list[Vector | None]) -> Vector | None:
    known = [vector for vector in vectors if vector is not None and vector.any()]
    return np.mean(known, axis=0) if known else None


def _read_vectors(path: Path, wanted: Collection[str]) -> dict[str, Vector]:
    """Stream the file. Of a word's spellings, the lower-case one wins, and else the first."""
    vectors: dict[str, Vector] = {}
    width = 0
    try:
        with path.open(encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, 1):
                word, *rest = line.split(maxsplit=1) or [""]
                key = word.lower()
                if not rest or (number == 1 and word.isdigit() and rest[0].strip().isdigit()):
                    continue  # a blank line, or word2vec's header
                if width and (key not in wanted or (key in vectors and word != key)):
                    continue
                values = rest[0].split()
                width = width or len(values)
                if len(values) > width and re.search(r"[^\d.eE+-]|^\.*$", values[0]):
                    continue  # GloVe has a few tokens with a space in them
                vector = np.array(values, np.float32)
                if len(vector) != width or not np.isfinite(vector).all():
                    raise ValueError(f"line {number} does not have {width} finite numbers")
                vectors[key] = vector
    except ValueError as error:
        raise KgzslError(
            f"{path} is not a GloVe or word2vec text file: {error}. "
            "Each line must be a word and its numbers, in UTF-8."
        ) from error
    return vectors
