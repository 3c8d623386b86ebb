"""Fetch a file of attributes, with the files that belong to it, over HTTP."""

import time
from http.client import HTTPException
from pathlib import Path, PurePosixPath
from urllib.error import HTTPError
from urllib.parse import quote, unquote, urljoin, urlsplit
from urllib.request import urlopen

from kgzsl._util.errors import KgzslError
from kgzsl.sources.attributes.benchmarks import FILES

TIMEOUT = 60.0  # seconds for each file
MAX_BYTES = 100 * 2**20


def is_url(location: str) -> bool:
    return location.lower().startswith(("http://", "https://"))


def public(url: str) -> str:
    """A URL without the password or token that it may hold."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{_escaped(parts.path)}"


def download(url: str, scratch: Path) -> Path:
    """Copy what `url` names into `scratch`. A URL that ends in a slash is a data set's folder."""
    remote = unquote(urlsplit(public(url)).path)
    name = remote.rpartition("/")[2]
    folder = scratch / _safe(PurePosixPath(remote.removesuffix(name)).name)
    folder.mkdir()
    target = _fetch(url, folder / _safe(name), required=True) if name else folder
    if not name or name in FILES:
        for sibling in set(FILES) - {name}:
            _fetch(urljoin(url, sibling), folder / sibling, required=False)
    return target


def _safe(name: str) -> str:
    return name.replace("\0", "").strip(".") or "download"


def _escaped(url: str) -> str:
    return quote(url, safe="%/:?#@!$&'()*+,;=")


def _fetch(url: str, target: Path, required: bool) -> Path:
    try:
        target.write_bytes(_get(url))
    except (OSError, HTTPException, ValueError) as error:
        if required or not (isinstance(error, HTTPError) and error.code in (403, 404)):
            raise KgzslError(
                f"Cannot download {public(url)}: {error}. "
                "Check the address, or download the file and give its path."
            ) from error
    return target


def _get(url: str) -> bytes:
    if urlsplit(url).username:
        raise OSError("a user name in the address is not supported")
    deadline = time.monotonic() + TIMEOUT
    content = bytearray()
    with urlopen(_escaped(url), timeout=TIMEOUT) as reply:
        if reply.headers.get_content_type() == "text/html":
            raise OSError("it is a web page, not the raw file")
        while chunk := reply.read1(2**16):
            content += chunk
            if len(content) > MAX_BYTES:
                raise OSError(f"it is larger than {MAX_BYTES:,} bytes")
            if time.monotonic() > deadline:
                raise OSError(f"it took more than {TIMEOUT:g} seconds")
        if reply.length:
            raise OSError("the reply was cut short")
    return bytes(content)
