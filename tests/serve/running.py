"""A server on a free loopback port, in a thread."""

from contextlib import contextmanager
from threading import Thread

from kgzsl.web.server.app import create_app
from kgzsl.web.server.running import address, listen, server_for


@contextmanager
def serving(store, **options):
    """Yield its address, which ends in a slash. The options are those of `create_app`."""
    server = server_for(create_app(store, device="cpu", **options))
    with listen("127.0.0.1", 0) as listener:
        thread = Thread(target=server.run, args=[[listener]], daemon=True)
        url = address(listener)
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()
