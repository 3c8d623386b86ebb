"""Install kgzsl outside the checkout, beside this environment's dependencies, and use it there."""

import json
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from kgzsl import KgzslError
from kgzsl.sources import resources
from kgzsl.store.graph import ClassGraph
from tests.reliability import orchard

ROOT = Path(__file__).parents[1]
PIP = ["-m", "pip", "--quiet", "--disable-pip-version-check"]


def run(folder, *command):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def wheel(folder):
    run(folder, sys.executable, *PIP, "wheel", "--no-deps", ROOT)
    return next(folder.glob("kgzsl-*.whl"))


def git_url(folder):
    if not (shutil.which("git") and (ROOT / ".git").exists()):
        pytest.skip("this is no git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_the_installed_command_does_the_main_job(tmp_path, package, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    environment = tmp_path / "environment"
    venv.create(environment, symlinks=True)
    python, kgzsl = environment / "bin/python", environment / "bin/kgzsl"
    # A folder that a .pth file names has its own .pth files ignored, and so the editable install.
    (site,) = environment.glob("lib/*/site-packages")
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    run(tmp_path, python, *PIP, "install", "--ignore-installed", "--no-deps", package(tmp_path))
    places = run(
        tmp_path, python, "-c", "import kgzsl._util.paths as p; print(p.__file__, p.QUERIES)"
    )
    assert places.count(str(site)) == 2

    run(orchard.plant(tmp_path), kgzsl, "--store", "store", "load", "rdf", "fruit.ttl")
    data = ["--features", "train.npz", "--vectors", "words.txt", "--unseen", "unseen.txt"]
    run(tmp_path, kgzsl, "--store", "store", "train", *data)
    output = run(tmp_path, kgzsl, "--store", "store", "explain", "lime", "--format", "json")
    (explanation,) = json.loads(output)
    assert explanation["imscs"][0]["label"] in ("lemon", "orange")
    assert "citrus" in explanation["text"]


def test_only_the_graph_networks_need_dgl(tmp_path):
    script = "import sys; sys.modules['dgl'] = None; from kgzsl.__main__ import run; run()"
    kgzsl = [sys.executable, "-c", script, "--store", "store"]
    train = [*kgzsl, "train", "--features", "train.npz", "--vectors", "words.txt"]
    run(orchard.plant(tmp_path), *kgzsl, "load", "rdf", "fruit.ttl")
    run(tmp_path, *train)
    refused = subprocess.run([*train, "--model", "sgcn"], cwd=tmp_path, capture_output=True)
    assert refused.stderr.startswith(b"Error: The model sgcn needs DGL")


def test_to_dgl_names_the_python_that_has_dgl(cats_master, monkeypatch):
    monkeypatch.setitem(sys.modules, "dgl", None)
    with pytest.raises(KgzslError, match=r"to_dgl\(\) needs DGL.* Python 3\.12"):
        ClassGraph.of(cats_master).to_dgl()


def test_a_resource_that_cannot_be_fetched_names_the_command(tmp_path, monkeypatch):
    monkeypatch.setenv("KGZSL_CACHE", str(tmp_path))
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(sys, "executable", "/usr/bin/false")  # so that spaCy's download fails
    with pytest.raises(KgzslError, match=r"en_core_web_sm.*`kgzsl setup`"):
        resources.spacy_model_dir()
    assert list(tmp_path.iterdir()) == []
