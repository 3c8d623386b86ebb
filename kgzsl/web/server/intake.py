"""Hold requests to their limits of number, size and time."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from fastapi import HTTPException
from starlette.datastructures import Headers
from starlette.types import Message, Receive

from kgzsl.web.server.limits import Limits, megabytes


class Intake:
    """Only the event loop's thread calls it, so it needs no lock."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._in_hand: list[int] = []  # the most bytes that each request may bring

    @contextmanager
    def admit(self, headers: Headers, receive: Receive) -> Iterator[Receive]:
        """Refuse a request at once, or else give a `receive` that stops at the limits."""
        limits = self._limits
        has_files = headers.get("content-type", "").startswith("multipart/")
        most = limits.request_bytes if has_files else limits.text_bytes
        if (size := int(headers.get("content-length", most))) > most:
            raise _too_large(most)
        is_full = sum(self._in_hand) + size > limits.bytes_at_once
        if is_full or len(self._in_hand) >= limits.requests_at_once:
            raise HTTPException(429, "The server is busy. Try again shortly.", {"Retry-After": "1"})
        self._in_hand.append(size)
        try:
            yield _limited(receive, size, limits.request_seconds)
        finally:
            self._in_hand.remove(size)


def _limited(receive: Receive, most: int, seconds: float) -> Receive:
    size, deadline = 0, asyncio.get_running_loop().time() + seconds

    async def receive_within_limits() -> Message:
        nonlocal size
        try:
            async with asyncio.timeout_at(deadline):
                message = await receive()
        except TimeoutError:
            cause = f"The request took over {seconds:g} seconds to arrive. Send less at once."
            raise HTTPException(408, cause) from None
        if (size := size + len(message.get("body", b""))) > most:
            raise _too_large(most)
        return message

    return receive_within_limits


def _too_large(most: int) -> HTTPException:
    return HTTPException(413, f"The request is over {megabytes(most)}. Send less at once.")
