"""`embed` on a real Ray cluster of two workers, which listens on the loopback alone."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib.util import find_spec

import psutil
import pytest
import torch
from safetensors.torch import load_file

import kgzsl
from kgzsl import KgzslError
from kgzsl.datasets import cluster
from tests.conftest import SMALL

needs_ray = pytest.mark.skipif(not find_spec("ray"), reason="the ray extra is not installed")


@pytest.fixture
def embed(photo, tmp_path):
    for number in range(40):
        photo(f"photos/{'ab'[number % 2]}/é{number:02}.jpg", seed=number)
    (tmp_path / "photos/a/broken.jpg").write_text("not a photo")

    def run(name, **options):
        output = tmp_path / f"{name}.safetensors"
        options = {"backbone": "efficientnet_b0.ra_in1k", "device": "cpu"} | options
        (message,) = kgzsl.embed(tmp_path / "photos", output, **options).unreadable
        assert "broken.jpg" in message
        return load_file(output)

    return run


def assert_same(ours, alone):
    assert torch.equal(ours["images"], alone["images"])
    assert torch.equal(ours["labels"], alone["labels"])
    # Rounding may differ with the size of a batch.
    errors = (ours["features"] - alone["features"]).norm(dim=1) / alone["features"].norm(dim=1)
    assert len(errors) == 40
    assert errors.max() < 0.02


@needs_ray
def test_two_workers_give_the_same_features(embed, monkeypatch):
    monkeypatch.setattr(cluster, "_WAVE", 2)  # so that the parts take two waves
    assert_same(embed("shared", workers=2), embed("alone"))


@needs_ray
def test_workers_run_a_vision_language_backbone(embed):
    assert_same(embed("shared", workers=2, backbone=SMALL), embed("alone", backbone=SMALL))


@needs_ray
def test_the_features_are_the_same_when_a_worker_dies(embed, tmp_path):
    alone = embed("alone")
    trap = tmp_path / "photos/b/é21.jpg"
    real = trap.rename(tmp_path / "real.jpg")
    os.mkfifo(trap)  # holds up the worker that reads it, in the middle of its task

    def kill_the_reader():
        with trap.open("wb"):
            real.replace(trap)
            children = psutil.Process().children(recursive=True)
            workers = [child for child in children if "MapWorker" in " ".join(child.cmdline())]
            for worker in workers:
                worker.kill()
            return len(workers)

    with ThreadPoolExecutor() as pool:
        killed = pool.submit(kill_the_reader)
        try:
            shared = embed("shared", workers=2)
        finally:
            with suppress(OSError):  # frees the thread, should no worker have come
                os.close(os.open(trap, os.O_RDONLY | os.O_NONBLOCK))
    assert killed.result() == 2
    assert_same(shared, alone)


@needs_ray
def test_another_process_joins_a_running_cluster_by_its_address(embed, tmp_path):
    alone, output = embed("alone"), tmp_path / "joined.safetensors"
    with cluster._connected(None, 2) as ray:
        options = ["--workers", "2", "--ray", ray.get_runtime_context().gcs_address]
        options += ["--backbone", "efficientnet_b0.ra_in1k", "--device", "cpu"]
        command = [sys.executable, "-m", "kgzsl", "embed", tmp_path / "photos", output, *options]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert "broken.jpg" in done.stderr
    assert_same(load_file(output), alone)


def test_a_missing_extra_names_the_command(embed, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(KgzslError, match=r"pip install 'ray\[data\]'"):
        embed("shared", workers=2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"workers": 0}, "positive"),
        ({"ray": "auto"}, "Add --workers"),
        ({"workers": 2, "device": "cuda:1"}, "Ray chooses"),
    ],
)
def test_bad_options_are_refused(embed, options, message):
    with pytest.raises(KgzslError, match=message):
        embed("shared", **options)
