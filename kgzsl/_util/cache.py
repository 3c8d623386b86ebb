"""A per-user cache of what models compute from texts, so that each text is processed once."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import batched

from kgzsl._util.errors import KgzslError
from kgzsl._util.paths import cache_dir

_SAVED_TOGETHER = 1024  # results, which is the most work that an interruption loses
_SCHEMA = "CREATE TABLE IF NOT EXISTS results (job, text, result, PRIMARY KEY (job, text))"


def cached(
    job: str, texts: Sequence[str], compute: Callable[[list[str]], Iterable[bytes]]
) -> list[bytes]:
    """Return one result for each text, calling `compute` once on those that are new.

    `job` must name all else that the result depends on, such as the model and its version.
    """
    with _database() as db:
        lookup = "SELECT text, result FROM results WHERE job = ? AND text = ?"
        results = dict(row for text in texts for row in db.execute(lookup, (job, text)))
        if new := [text for text in dict.fromkeys(texts) if text not in results]:
            for batch in batched(zip(new, compute(new), strict=True), _SAVED_TOGETHER):
                results.update(batch)
                with db:
                    rows = ((job, text, result) for text, result in batch)
                    db.executemany("INSERT OR REPLACE INTO results VALUES (?, ?, ?)", rows)
    return [results[text] for text in texts]


@contextmanager
def _database() -> Iterator[sqlite3.Connection]:
    path = cache_dir() / "texts.sqlite"
    try:
        with closing(sqlite3.connect(path, timeout=60)) as db:
            db.execute(_SCHEMA)
            yield db
    except sqlite3.Error as error:
        raise KgzslError(
            f"Cannot use the cache {path}: {error}. "
            "Delete it, or set KGZSL_CACHE to a folder that can be written and has room."
        ) from error
