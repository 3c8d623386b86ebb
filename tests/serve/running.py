"""A server on a free loopback port."""

import re
import sys
from contextlib import contextmanager
from subprocess import PIPE, Popen
from threading import Thread

from kgzsl.web.server.app import create_app
from kgzsl.web.server.running import address, listen, server_for


@contextmanager
def serving(store, **options):
    """In a thread. Yield its address, which ends in a slash. It takes `create_app`'s options."""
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


@contextmanager
def process(store, *options):
    """Yield `kgzsl serve` as a process of its own, and the address that it prints."""
    command = [sys.executable, "-m", "kgzsl", "--store", store.path, "serve", "--port", "0"]
    with Popen([*command, *options], stdout=PIPE, text=True) as server:
        try:
            yield server, re.search(r"http://\S+", server.stdout.readline())[0]
        finally:
            server.kill()
