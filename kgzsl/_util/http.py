"""kgzsl's one HTTP client. It follows redirects, heeds the proxy variables and bounds a reply."""

import time
from collections.abc import Mapping
from typing import NamedTuple, Self
from urllib.parse import unquote, urlencode
from urllib.request import getproxies, proxy_bypass

import urllib3
from urllib3.exceptions import HTTPError, MaxRetryError, ProtocolError

_ERROR_BYTES = 4096  # the start of an error's text has its cause
_ONLY_REDIRECTS = urllib3.Retry(
    None, connect=0, read=0, other=0, redirect=10, respect_retry_after_header=False
)


class RequestError(Exception):
    """A request failed. `response` is the server's, if it answered with an error status."""

    def __init__(self, cause: str, response: urllib3.BaseHTTPResponse | None = None) -> None:
        super().__init__(cause)
        self.response = response


class ReplyTooLargeError(RequestError):
    pass


class Reply(NamedTuple):
    head: urllib3.BaseHTTPResponse
    body: bytes

    def checked(self) -> Self:
        if self.head.status >= 300:
            is_plain = self.head.headers.get("Content-Type", "").startswith("text/plain")
            said = self.body[:200].decode(errors="replace").split() if is_plain else []
            cause = " ".join([f"HTTP Error {self.head.status}: {self.head.reason}", *said])
            raise RequestError(cause, self.head)
        return self


def request(
    url: str,
    timeout: float,
    max_bytes: int,
    accept: str = "*/*",
    form: Mapping[str, str] | None = None,
) -> Reply:
    """GET, or POST a `form`. The reply has `timeout` seconds to start, and as many to end."""
    headers = {"User-Agent": "kgzsl", "Accept": accept}
    if form:
        headers["Content-Type"] = "application/x-www-form-urlencoded"
    try:
        with _connections(url) as connections:
            head = connections.request(
                "POST" if form else "GET",
                url,
                body=urlencode(form) if form else None,
                headers=headers,
                timeout=timeout,
                retries=_ONLY_REDIRECTS,
                preload_content=False,
            )
            with head:
                return Reply(head, _body(head, timeout, max_bytes))
    except ProtocolError as error:
        raise RequestError("the reply was cut short") from error
    except HTTPError as error:
        cause = error.reason if isinstance(error, MaxRetryError) else error
        raise RequestError(str(cause).rpartition("): ")[2]) from error  # without the pool's name


def _connections(url: str) -> urllib3.PoolManager:
    target = urllib3.util.parse_url(url)
    address = getproxies().get(target.scheme or "")
    if not address or proxy_bypass(target.netloc or ""):
        return urllib3.PoolManager()
    proxy = urllib3.util.parse_url(address if "://" in address else f"http://{address}")
    login = urllib3.make_headers(proxy_basic_auth=proxy.auth and unquote(proxy.auth))
    return urllib3.ProxyManager(proxy.url, proxy_headers=login)


def _body(response: urllib3.BaseHTTPResponse, timeout: float, max_bytes: int) -> bytes:
    if response.status >= 300:
        return response.read(_ERROR_BYTES)
    deadline, body = time.monotonic() + timeout, bytearray()
    while chunk := response.read1(2**16):
        body += chunk
        if len(body) > max_bytes:
            raise ReplyTooLargeError(f"it is larger than {max_bytes:,} bytes")
        if time.monotonic() > deadline:
            raise RequestError(f"it took more than {timeout:g} seconds")
    return bytes(body)
