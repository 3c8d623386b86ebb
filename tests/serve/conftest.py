import io
from contextlib import ExitStack

import httpx
import pytest

from tests.conftest import draw
from tests.serve.running import serving


@pytest.fixture
def connect():
    """Serve a store, with the options of `create_app`, and give a client of it."""
    with ExitStack() as stack:

        def client(store, **options):
            url = stack.enter_context(serving(store, **options))
            return stack.enter_context(httpx.Client(base_url=url, timeout=300, trust_env=False))

        yield client


@pytest.fixture
def client(connect, shapes):
    """Of the shapes, whose latest run had no photos."""
    return connect(shapes)


def png(name, seed=0):
    draw(name, seed).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def files(*names, seed=0):
    """Pictures of shapes, as a form's files."""
    return [("photos", (f"{name} {seed}.png", png(name, seed))) for name in names]


def ok(response):
    assert response.is_success, response.text
    return response.json()


def refusal(response, status):
    assert response.status_code == status, response.text
    return response.json()["detail"]


def upload(client, *names, seed=0):
    """The photos' ids."""
    return [
        p["id"] for p in ok(client.post("/api/photos", files=files(*names, seed=seed)))["photos"]
    ]
