"""The Jinja templates in `templates/`, and a user's own in their place."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import (
    Environment,
    FileSystemBytecodeCache,
    FileSystemLoader,
    StrictUndefined,
    TemplateError,
    select_autoescape,
)
from jinja2.sandbox import SandboxedEnvironment

from kgzsl._util.errors import KgzslError
from kgzsl._util.paths import TEMPLATES, StrPath, cache_dir


class TemplateFolder:
    """A file in the user's folder replaces the one of its name."""

    def __init__(self, folder: StrPath | None = None) -> None:
        folder = folder or os.environ.get("KGZSL_TEMPLATES")
        if folder and not Path(folder).is_dir():
            raise KgzslError(f"The template folder {folder} does not exist. Check the path.")
        self._loader = FileSystemLoader([*filter(None, [folder]), TEMPLATES], encoding="utf-8-sig")
        # The sandbox checks every step of a template, which kgzsl's own do not need.
        self._environment = (SandboxedEnvironment if folder else Environment)(
            loader=self._loader,
            autoescape=select_autoescape(["html.jinja"], default_for_string=False),
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
            bytecode_cache=None if folder else _bytecode_cache(),
        )
        # Jinja's own is a ChainMap, which is slow to copy and search for each sentence.
        shared = self._environment.globals
        self._environment.make_globals = lambda d: {**shared, **(d or {})}  # type: ignore[method-assign]
        self._template = cache(self._environment.get_template)

    def render(self, name: str, **slots: Any) -> str:
        with template_errors(name):
            return self._template(f"{name}.jinja").render(slots).strip()

    def source(self, name: str) -> str:
        return self._loader.get_source(self._environment, f"{name}.jinja")[0]


def _bytecode_cache() -> FileSystemBytecodeCache | None:
    """Compiling the templates would take a fifth of the time of one explanation."""
    with suppress(OSError):
        (folder := cache_dir() / "templates").mkdir(exist_ok=True)
        if os.access(folder, os.W_OK):
            return FileSystemBytecodeCache(str(folder))
    return None


@contextmanager
def template_errors(name: str) -> Iterator[None]:
    try:
        yield
    except TemplateError as error:
        line = f", line {error.lineno}" if hasattr(error, "lineno") else ""
        raise KgzslError(f"The template {name}.jinja{line} failed: {error}. Correct it.") from error
