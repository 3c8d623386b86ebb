"""Make the requests of one load: with retries, a size limit, and replies kept for resuming."""

import hashlib
import json
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from uuid import uuid4

from urllib3 import Retry
from urllib3.exceptions import InvalidHeader, MaxRetryError

from kgzsl._util.errors import KgzslError
from kgzsl._util.http import Reply, ReplyTooLargeError, RequestError
from kgzsl._util.paths import cache_dir
from kgzsl._util.progress import log

TIMEOUT = 130  # seconds; DBpedia itself gives up on a query after 120
MAX_REPLY_BYTES = 64 * 2**20
RETRY = Retry(  # at once, then after 6, 12 and 24 seconds
    4, status_forcelist=[408, 429, 500, 502, 503, 504], backoff_factor=3, retry_after_max=120
)
_KEPT_SECONDS = 7 * 24 * 3600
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

    def fetch[T](
        self, url: str, request: str, send: Callable[[], Reply], parse: Callable[[Any], T]
    ) -> T:
        """Parse the JSON reply to a request. `url` and `request` identify it in the cache."""
        path = self._folder / hashlib.sha256(f"{url}\n{request}".encode()).hexdigest()
        self._used.add(path)
        if path.exists() and time.time() - path.stat().st_mtime < _KEPT_SECONDS:
            self.resumed += 1
            return parse(json.loads(path.read_bytes()))
        retry = RETRY
        while True:
            self.requests += 1
            try:
                body = send().checked().body
                result = parse(json.loads(body))
                break
            except ReplyTooLargeError as error:
                raise ServiceError(
                    url, f"sent a reply of over {MAX_REPLY_BYTES:,} bytes"
                ) from error
            except RequestError as error:
                retry = _wait(url, error, retry)
            except (ValueError, LookupError, TypeError, AttributeError):
                retry = _wait(url, RequestError("a broken reply, or not the JSON wanted"), retry)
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


def _wait(url: str, error: RequestError, retry: Retry) -> Retry:
    """Sleep before the next try, or else give up."""
    if error.response and not retry.is_retry("GET", error.response.status):
        raise ServiceError(url, f"refused the request ({error})") from error
    try:
        retry = retry.increment()
    except MaxRetryError:
        raise ServiceError(url, f"keeps failing ({error})", f"Check the URL. {RESUME}") from error
    log.warning("%s failed (%s). Trying again.", url, error)
    with suppress(InvalidHeader):  # a Retry-After that is no time
        retry.sleep(error.response)
    return retry
