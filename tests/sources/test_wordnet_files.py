"""WordNet loads whatever its files' permissions and links, and they stay as they are."""

import io
import os
import shutil
import subprocess
import sys
from hashlib import md5, sha256

import nltk
import pytest

import kgzsl
from kgzsl.sources import resources
from kgzsl.sources.lexicon import open_wordnet


@pytest.fixture
def group_umask():
    """Ubuntu's default, under which new files are group-writable."""
    before = os.umask(0o002)
    yield
    os.umask(before)


def copy_wordnet(folder, copy=shutil.copyfile):
    folder.mkdir(parents=True)
    for file in resources.wordnet_dir().iterdir():
        copy(file, folder / file.name)
    return folder


def modes(folder):
    return {path: path.lstat().st_mode for path in [folder, *folder.iterdir()]}


def test_nltks_downloader_under_a_group_umask(tmp_path, monkeypatch, group_umask):
    copy_wordnet(tmp_path / "wordnet")
    for unused in ("index.sense", "cntlist"):
        (tmp_path / "wordnet" / unused).unlink(missing_ok=True)
    shutil.make_archive(tmp_path / "wordnet", "zip", tmp_path, "wordnet")
    archive = (tmp_path / "wordnet.zip").read_bytes()
    size = sum(file.stat().st_size for file in (tmp_path / "wordnet").iterdir())
    index = f"""<nltk_data><packages><package id="wordnet" subdir="corpora" unzip="0"
        url="https://nltk.invalid/wordnet.zip" size="{len(archive)}" unzipped_size="{size}"
        checksum="{md5(archive).hexdigest()}" sha256_checksum="{sha256(archive).hexdigest()}"
        /></packages><collections/></nltk_data>""".encode()

    def reply(url, *_, **__):
        return io.BytesIO(archive if url.endswith(".zip") else index)

    monkeypatch.setattr(nltk.downloader, "urlopen", reply)
    monkeypatch.setattr(nltk, "download", nltk.downloader.Downloader().download)
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("KGZSL_CACHE", str(tmp_path / "cache"))
    assert open_wordnet(resources.wordnet_dir()).synsets("serval")[0].offset() == 2126139


def test_a_cache_that_is_already_group_writable(tmp_path, monkeypatch, group_umask):
    copy_wordnet(tmp_path / "cache/wordnet-3.0")
    monkeypatch.setenv("KGZSL_CACHE", str(tmp_path / "cache"))
    assert open_wordnet(resources.wordnet_dir()).morphy("geese", "n") == "goose"


@pytest.mark.parametrize("kind", ["shared", "symbolic links", "hard links", "wordnet.zip.d"])
def test_a_users_folder_is_read_as_it_is(store, tmp_path, group_umask, kind):
    copy = os.symlink if kind == "symbolic links" else shutil.copyfile
    folder = copy_wordnet(tmp_path / kind, copy)
    if kind == "hard links":
        shutil.copytree(folder, tmp_path / "backup", copy_function=os.link)
    before = modes(folder)
    kgzsl.load_wordnet(store, root="zebras", path=folder, text=False)  # NLTK finds the singular
    assert store.find("mountain zebra").id == "n02391373"
    assert modes(folder) == before


def test_a_load_without_text_spares_the_import_of_nltk(tmp_path):
    command = ["--store", tmp_path / "store", "load", "wordnet", "--no-text", "--root", "cat.n.01"]
    script = "import sys; sys.modules['nltk'] = None; from kgzsl.__main__ import run; run()"
    done = subprocess.run([sys.executable, "-c", script, *command], capture_output=True)
    assert done.returncode == 0, done.stderr
