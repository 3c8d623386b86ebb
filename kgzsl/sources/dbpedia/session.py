"""Make the requests of one load: with retries, a size limit, and replies kept for resuming."""

import hashlib
import json
import time
from collections.abc import Callable
from http.client import HTTPException, HTTPResponse
from pathlib import Path
from typing import Any, TypeVar
from urllib.error import HTTPError
from urllib.parse import urlsplit
from uuid import uuid4

from SPARQLWrapper.SPARQLExceptions import EndPointInternalError, SPARQLWrapperException

from kgzsl._util.errors import KgzslError
from kgzsl._util.paths import cache_dir
from kgzsl._util.progress import log

T = TypeVar("T")

AGENT = "kgzsl"
TIMEOUT = 130  # seconds; DBpedia itself gives up on a query after 120
PAUSES = (1.0, 3.0, 9.0, 27.0)  # seconds before each retry
MAX_REPLY_BYTES = 64 * 2**20
_LONGEST_PAUSE = 120
_KEPT_SECONDS = 7 * 24 * 3600
_PASSING_STATUSES = {408, 429, 500, 502, 503, 504}
RESUME = "The store is unchanged. Run the command again to resume."


class PartialReplyError(Exception):
    """The server ran out of time, and sent what it had found so far, or nothing."""


class ServiceError(KgzslError):
    """A service gave no usable reply to a request."""

    def __init__(self, url: str, cause: str, advice: str = "Check the URL.") -> None:
        super().__init__(f"{url} {cause}. {advice}")
        self.cause = f"it {cause}"


class Session:
    """Sends requests, and keeps each whole reply in the user's cache until `finish`."""

    def __init__(self) -> None:
        self.requests = 0
        self.resumed = 0
        self._used: set[Path] = set()
        self._folder = cache_dir() / "dbpedia"
        self._folder.mkdir(exist_ok=True)

    def fetch(
        self, url: str, request: str, send: Callable[[], HTTPResponse], parse: Callable[[Any], T]
    ) -> T:
        """Parse the JSON reply to a request. `url` and `request` identify it in the cache."""
        path = self._folder / hashlib.sha256(f"{url}\n{request}".encode()).hexdigest()
        self._used.add(path)
        if path.exists() and time.time() - path.stat().st_mtime < _KEPT_SECONDS:
            self.resumed += 1
            return parse(json.loads(path.read_bytes()))
        pauses = iter(PAUSES)
        while True:
            self.requests += 1
            try:
                body = _read(url, send)
                result = parse(json.loads(body))
                break
            except (OSError, HTTPException, SPARQLWrapperException) as error:
                _wait(url, error, next(pauses, None))
            except (ValueError, LookupError, TypeError, AttributeError):
                _wait(url, ValueError("a broken reply, or not the JSON wanted"), next(pauses, None))
        draft = self._folder / uuid4().hex
        draft.write_bytes(body)
        draft.replace(path)
        return result

    def finish(self) -> None:
        """Drop the kept replies, so that the next load asks afresh."""
        for path in self._used:
            path.unlink(missing_ok=True)


def web_address(url: str, option: str) -> str:
    """`url`, if requests can be sent to it."""
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return url
    except ValueError:
        pass
    raise KgzslError(f"{url!r} is not a web address. Give {option} a URL that starts with http.")


def _read(url: str, send: Callable[[], HTTPResponse]) -> bytes:
    with send() as response:
        body = response.read(MAX_REPLY_BYTES + 1)
    if len(body) > MAX_REPLY_BYTES:
        raise ServiceError(url, f"sent a reply of over {MAX_REPLY_BYTES:,} bytes")
    return body


def _wait(url: str, error: Exception, pause: float | None) -> None:
    """Sleep before a retry, or else give up."""
    lines = [line for line in str(error).splitlines() if line.strip()]
    cause = " ".join(lines)[:300] or type(error).__name__
    if isinstance(error, HTTPError):
        passing = error.code in _PASSING_STATUSES
        asked = error.headers.get("Retry-After", "")
        if pause is not None and asked.isdecimal():
            pause = min(max(pause, int(asked)), _LONGEST_PAUSE)
    else:
        refused = isinstance(error, SPARQLWrapperException)
        passing = not refused or isinstance(error, EndPointInternalError)
    if not passing:
        raise ServiceError(url, f"refused the request ({cause})") from error
    if pause is None:
        raise ServiceError(url, f"keeps failing ({cause})", f"Check the URL. {RESUME}") from error
    log.warning("%s failed (%s). Trying again in %g s.", url, cause, pause)
    time.sleep(pause)
