"""Errors and notices, as a client gets them."""

import json
import logging
import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from kgzsl._util.errors import KgzslError, some
from kgzsl._util.paths import ONTOLOGIES, cache_dir
from kgzsl._util.progress import log
from kgzsl.store.names import UnknownClassError

NOTICES_HEADER = "Kgzsl-Notices"
_MOST_NOTICES, _LONGEST_NOTICE = 5, 300  # since clients limit the size of a header
_COMMAND_LINE = re.compile(r"(?<!\S)--[a-z]|`kgzsl ")
_notices: ContextVar[list[str] | None] = ContextVar("notices", default=None)


class _Collector(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if (notices := _notices.get()) is not None:
            notices.append(record.getMessage())


_COLLECTOR = _Collector(logging.WARNING)


class Messages:
    """Words the library's messages for someone who has neither its terminal nor its files."""

    def __init__(self, store: Path) -> None:
        roots = {cache_dir(), ONTOLOGIES.parent, Path(tempfile.gettempdir()), Path.home()}
        self._store = _paths_under([store, store.resolve()])
        self._files = _paths_under(root for root in roots if root.name)

    def __call__(self, message: str) -> str:
        """Without the folders of files, and without advice that is for the command line."""
        message = self._files.sub(_last_name, self._store.sub("the store", message))
        cause, *advice = re.split(r"(?<=[.?])(?=\s+[A-Z`-])", message)
        return cause + "".join(part for part in advice if not _COMMAND_LINE.search(part))

    @contextmanager
    def collecting(self) -> Iterator[list[str]]:
        """The notices that this request gives rise to, in whichever thread it goes on."""
        log.addHandler(_COLLECTOR)
        token = _notices.set(notices := list[str]())
        try:
            yield notices
        finally:
            _notices.reset(token)

    def header(self, notices: list[str]) -> str:
        worded = (self(notice)[:_LONGEST_NOTICE] for notice in notices)
        return json.dumps(list(dict.fromkeys(worded))[:_MOST_NOTICES])

    def answer_errors(self, app: FastAPI) -> None:
        @app.exception_handler(KgzslError)
        async def refused(_: Request, error: KgzslError) -> JSONResponse:
            status = 404 if isinstance(error, UnknownClassError) else 422
            return JSONResponse({"detail": self(str(error))}, status)

        @app.exception_handler(RequestValidationError)
        async def malformed(_: Request, error: RequestValidationError) -> JSONResponse:
            faults = (f"{'.'.join(map(str, e['loc']))} ({e['msg']})" for e in error.errors())
            detail = f"Correct this in the request: {some(faults)}. /docs describes the API."
            return JSONResponse({"detail": detail}, 422)


def _paths_under(roots: Iterable[Path]) -> re.Pattern[str]:
    names = "|".join(sorted((re.escape(str(root)) for root in roots), key=len, reverse=True))
    return re.compile(rf"(?<![\w/.])(?:{names})(?:/[^\s:'\"]*[^\s:'\".,)])?(?![\w-])")


def _last_name(path: re.Match[str]) -> str:
    return Path(path[0]).name
