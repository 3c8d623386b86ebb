"""Chromium, and a report to open in it."""

import shutil
from contextlib import contextmanager

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

import kgzsl

expect.set_options(timeout=30_000)  # the first answer waits for the backbone to load


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, args=["--disable-gpu", "--disable-quic"]
        )


@pytest.fixture
def visit(browser, tmp_path):
    """Open a page from a file, and check afterwards that it asked for nothing and had no error."""

    @contextmanager
    def opened(html, place="", **options):
        (path := tmp_path / "page.html").write_text(html, encoding="utf-8")
        requests, errors = [], []
        with browser.new_page(**options) as page:
            page.on("request", lambda request: requests.append(request.url))
            page.on("console", lambda message: errors.append(message.text))
            page.on("pageerror", lambda error: errors.append(error))
            page.goto(path.as_uri() + place)
            yield page
        assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]
        assert errors == []

    return opened


@pytest.fixture(scope="session")
def felines(cats_master, tmp_path_factory):
    path = shutil.copytree(cats_master.path, tmp_path_factory.mktemp("felines") / "store")
    kgzsl.train(store := kgzsl.KnowledgeStore(path), "kernel", device="cpu")
    return store


@pytest.fixture(scope="session")
def full(felines, tmp_path_factory):
    """A report with every section, on pictures of noise."""
    folder = tmp_path_factory.mktemp("photos")
    noise = np.random.default_rng(0)
    for name in ["serval", "ocelot", "cheetah"]:
        (folder / name).mkdir()
        Image.fromarray(noise.integers(256, size=(48, 64), dtype=np.uint8)).save(
            folder / name / "1.png"
        )
    classes = [node.value for node in kgzsl.Run(felines).unseen]
    return kgzsl.report(felines, photos=folder, evaluate=folder, generalized=True, classes=classes)
