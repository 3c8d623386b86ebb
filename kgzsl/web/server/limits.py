"""What one server takes on. `docs/serving.md` states these limits."""

from dataclasses import dataclass

MEGABYTE = 10**6


@dataclass(frozen=True)
class Limits:
    photo_bytes: int = 50 * MEGABYTE
    photos_at_once: int = 32
    request_bytes: int = 200 * MEGABYTE  # of a request with files
    text_bytes: int = MEGABYTE  # of any other
    request_seconds: float = 300  # for a request's body to arrive
    requests_at_once: int = 32  # fewer than FastAPI's 40 threads, so that none waits for one
    bytes_at_once: int = 800 * MEGABYTE  # of those requests together
    photos_kept: int = 5000
    kept_bytes: int = 500 * MEGABYTE  # of their pictures
    queries_at_once: int = 2
    query_seconds: float = 20
    query_bytes: int = 1000 * MEGABYTE  # of memory
    result_bytes: int = 50 * MEGABYTE


def megabytes(size: int) -> str:
    """
    >>> megabytes(50_000_000)
    '50 MB'
    """
    return f"{size / MEGABYTE:,g} MB"
