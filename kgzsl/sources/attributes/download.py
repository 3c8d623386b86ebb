"""Fetch a file of attributes, with the files that belong to it, over HTTP."""

from pathlib import Path, PurePosixPath
from urllib.parse import quote, unquote, urljoin, urlsplit

from kgzsl._util.errors import KgzslError
from kgzsl._util.http import RequestError, request
from kgzsl.sources.attributes.benchmarks import FILES
from kgzsl.sources.attributes.facts import MAX_BYTES

TIMEOUT = 60.0  # seconds for each file


def is_url(location: str) -> bool:
    return location.lower().startswith(("http://", "https://"))


def public(url: str) -> str:
    """A URL without the password or token that it may hold."""
    parts = urlsplit(url)
    path = quote(parts.path, safe="%/:?#@!$&'()*+,;=")
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}"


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


def _fetch(url: str, target: Path, required: bool) -> Path:
    try:
        if urlsplit(url).username:
            raise RequestError("a user name in the address is not supported")
        head, body = request(url, TIMEOUT, MAX_BYTES).checked()
        if head.headers.get("Content-Type", "").lower().startswith("text/html"):
            raise RequestError("it is a web page, not the raw file")
        target.write_bytes(body)
    except (RequestError, OSError) as error:
        response = error.response if isinstance(error, RequestError) else None
        if required or not (response and response.status in (403, 404)):
            raise KgzslError(
                f"Cannot download {public(url)}: {error}. "
                "Check the address, or download the file and give its path."
            ) from error
    return target
