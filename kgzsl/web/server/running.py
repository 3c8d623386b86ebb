"""Listen on a port, warm the model up, and serve until interrupted."""

import gc
import re
import socket
from collections.abc import Callable
from contextlib import suppress
from secrets import token_urlsafe

import uvicorn
from fastapi import FastAPI
from PIL import Image

from kgzsl import defaults
from kgzsl._util.errors import KgzslError
from kgzsl._util.progress import log
from kgzsl.encoders.photos import HeldPhoto
from kgzsl.store import KnowledgeStore, Run
from kgzsl.web.server.app import create_app
from kgzsl.web.server.guard import is_loopback
from kgzsl.web.server.memory import share_heaps
from kgzsl.web.server.workspace import Choice

_TOKEN = re.compile(r"[\w.~-]{16,}", re.ASCII)  # which needs no quoting in an address or a cookie
_KEEP_ALIVE = 75  # seconds. Clients reuse a connection for less, and so never meet its closing
_GRACE = 5  # seconds that requests get to finish after Ctrl-C


def serve(
    store: KnowledgeStore,
    *,
    host: str = "127.0.0.1",
    port: int = defaults.PORT,
    token: str | None = None,
    read_only: bool = False,
    run: str | None = None,
    device: str = "auto",
    announce: Callable[[str], None] = print,
) -> None:
    """Serve the page and the API. `announce` gets the address once the server is ready.

    Any `host` but the loopback interface needs a token, which is made up if none is given.
    """
    token = token_for(host, token)
    share_heaps()
    if run:
        Run(store, run)  # a wrong name is refused at once
    app = create_app(store, run=run, device=device, read_only=read_only, token=token)
    with listen(host, port) as listener, suppress(KeyboardInterrupt):
        _warm_up(app)
        announce(address(listener, token))
        server_for(app).run([listener])
    gc.unfreeze()


def token_for(host: str, given: str | None) -> str | None:
    if given and not _TOKEN.fullmatch(given):
        raise KgzslError("That token is too easy to guess. Give 16 or more letters and digits.")
    return given or (None if is_loopback(host) else token_urlsafe(24))


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host.strip("[]"), port), family=family)
    except OSError as error:
        cause = (error.strerror or "").partition(" (")[0]
        raise KgzslError(
            f"Cannot listen on {host}, port {port}: {cause}. Choose another, or 0 for a free one."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer waits 40 ms
    return listener


def address(listener: socket.socket, token: str | None = None) -> str:
    host, port, *_ = listener.getsockname()
    name = socket.gethostname() if host in ("0.0.0.0", "::") else host
    name = f"[{name}]" if ":" in name else name
    return f"http://{name}:{port}/{f'?token={token}' if token else ''}"


def server_for(app: FastAPI) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        log_level="warning",
        ws="none",
        proxy_headers=False,
        timeout_graceful_shutdown=_GRACE,
        timeout_keep_alive=_KEEP_ALIVE,
    )
    return uvicorn.Server(config)


def _warm_up(app: FastAPI) -> None:
    state = app.state.workspace.state()
    run = state and state.run
    try:
        if run:
            log.info("Loading %s", run.backbone)
            app.state.album.encode([HeldPhoto("blank", Image.new("RGB", (64, 64)))], run.backbone)
        gc.freeze()  # what is loaded by now stays, and need not be searched after each write
        if run:
            state.classifier(Choice())
    except KgzslError as error:  # its classes can still be browsed and queried
        log.warning("%s", error)
