"""Where kgzsl's own files and its per-user cache lie."""

import os
from pathlib import Path

from platformdirs import user_cache_path

_PACKAGE = Path(__file__).parents[1]
# A wheel carries these folders inside the package; a checkout has them at its top level.
_ASSETS = _PACKAGE / "assets" if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent

ONTOLOGIES = _ASSETS / "ontologies"
QUERIES = _ASSETS / "queries"
TEMPLATES = _ASSETS / "templates"
PHOTOS = _PACKAGE / "photos"  # for the demo; docs/credits.md has their licences

StrPath = str | os.PathLike[str]


def cache_dir() -> Path:
    """The per-user cache. Everything in it can be fetched or computed again."""
    path = Path(os.environ.get("KGZSL_CACHE") or user_cache_path("kgzsl")).resolve()
    path.mkdir(parents=True, exist_ok=True)
    return path
