"""`embed` with two workers: as processes, and on a real Ray cluster on the loopback."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from unittest.mock import patch

import psutil
import pytest
import torch
from safetensors.torch import load_file

import kgzsl
from kgzsl import KgzslError
from kgzsl.datasets import cluster
from tests.conftest import SMALL

QUICK = "efficientnet_b0.ra_in1k"


@pytest.fixture
def embed(photo, tmp_path):
    for number in range(40):
        photo(f"photos/{'ab'[number % 2]}/é{number:02}.jpg", seed=number)
    (tmp_path / "photos/a/broken.jpg").write_text("not a photo")

    def run(name, **options):
        output = tmp_path / f"{name}.safetensors"
        options = {"backbone": QUICK, "device": "cpu"} | options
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


@pytest.fixture
def ray(monkeypatch):
    """Ray, with a cluster of two cores."""
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # keeps Ray to the loopback
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_worker_niceness", "0")  # or else other work starves the workers
    ray = pytest.importorskip("ray")
    # Even with the dashboard off, its process would ask cloud metadata services where it runs.
    with patch("ray._private.node.Node.start_api_server"):
        ray.init("local", num_cpus=2, num_gpus=0, include_dashboard=False, logging_level="WARNING")
    yield ray
    ray.shutdown()


@contextmanager
def workers_killed_at(photo, name):
    """Kill this process's descendants of that `name` once one reads `photo`. Yields their list."""
    real, workers = photo.rename(photo.parents[2] / "real.jpg"), []
    os.mkfifo(photo)  # holds up the worker that reads it, in the middle of its task

    def kill_the_reader():
        with photo.open("wb"):
            real.replace(photo)
            for child in psutil.Process().children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    if name in " ".join(child.cmdline()):
                        workers.append(child)
                        child.kill()

    with ThreadPoolExecutor() as pool:
        pool.submit(kill_the_reader)
        try:
            yield workers
        finally:
            with suppress(OSError):  # frees the thread, should no worker have come
                os.close(os.open(photo, os.O_RDONLY | os.O_NONBLOCK))


def test_processes_resume_after_a_death_and_give_the_same_features(embed, tmp_path):
    with (
        workers_killed_at(tmp_path / "photos/b/é21.jpg", "LokyProcess"),
        pytest.raises(KgzslError, match="A worker died"),
    ):
        embed("shared", workers=2, backbone=SMALL)
    assert_same(embed("shared", workers=2, backbone=SMALL), embed("alone", backbone=SMALL))


def test_a_plain_script_can_start_processes(embed, tmp_path):
    call = (
        f"kgzsl.embed('photos', 'script.safetensors', backbone={QUICK!r}, device='cpu', workers=2)"
    )
    (tmp_path / "script.py").write_text(f"import kgzsl\nprint({call})")
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True)
    assert done.stdout.count(b"40 photos") == 1, done.stderr
    assert_same(load_file(tmp_path / "script.safetensors"), embed("alone"))


def test_ray_gives_the_same_features_though_its_workers_die(ray, embed, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "_WAVE", 2)  # so that the parts take two waves
    with workers_killed_at(tmp_path / "photos/b/é21.jpg", "MapWorker") as killed:
        shared = embed("shared", workers=2)
    assert killed
    assert_same(shared, embed("alone"))


def test_another_process_joins_a_running_cluster_by_its_address(ray, embed, tmp_path):
    output = tmp_path / "joined.safetensors"
    options = ["--workers", "2", "--ray", ray.get_runtime_context().gcs_address]
    options += ["--backbone", QUICK, "--device", "cpu"]
    command = [sys.executable, "-m", "kgzsl", "embed", tmp_path / "photos", output, *options]
    done = subprocess.run(command, capture_output=True, check=False)
    assert b"broken.jpg" in done.stderr
    assert b"\r" not in done.stdout + done.stderr  # as a progress bar would write
    assert_same(load_file(output), embed("alone"))


def test_a_missing_extra_names_the_command(embed, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(KgzslError, match=r"pip install 'ray\[data\]'"):
        embed("shared", workers=2, ray="auto")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"workers": 0}, "positive"),
        ({"ray": "auto"}, "Add --workers"),
        ({"workers": 2, "device": "cuda:1"}, "a GPU of its own"),
    ],
)
def test_bad_options_are_refused(embed, options, message):
    with pytest.raises(KgzslError, match=message):
        embed("shared", **options)
