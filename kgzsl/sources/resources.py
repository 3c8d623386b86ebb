"""Fetch WordNet 3.0 and spaCy's English model into the per-user cache, on first need."""

import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from kgzsl._util.errors import KgzslError
from kgzsl._util.paths import cache_dir
from kgzsl._util.progress import log

SPACY_MODEL = "en_core_web_sm"

# A fetcher unpacks a resource anywhere under the folder that it is given.
Fetcher = Callable[[Path], None]


def wordnet_dir() -> Path:
    """The folder of WordNet's database files."""
    fetchers = [_wordnet_from_debian] if shutil.which("apt-get") else []
    return _resource("wordnet-3.0", "data.noun", [*fetchers, _wordnet_from_nltk])


def spacy_model_dir() -> Path:
    """The folder of spaCy's small English model."""
    fetchers = [_model_from_conda_forge] if shutil.which("micromamba") else []
    return _resource(f"{SPACY_MODEL}-3.8", "config.cfg", [*fetchers, _model_from_spacy])


def _resource(name: str, marker: str, fetchers: list[Fetcher]) -> Path:
    """Return the cached folder `name`. If it is missing, fetch the folder that holds `marker`."""
    target = cache_dir() / name
    failures = []
    for fetch in fetchers:
        if (target / marker).exists():
            break
        log.info("Downloading %s to %s", name, target)
        with TemporaryDirectory(dir=target.parent) as scratch:
            try:
                fetch(Path(scratch))
                next(Path(scratch).rglob(marker)).parent.rename(target)
            except (OSError, StopIteration) as error:
                failures.append(str(error) or f"the download has no {marker}")
    if not (target / marker).exists():
        raise KgzslError(
            f"Could not download {name}: {'; '.join(failures)}. Check the network and run "
            f"`kgzsl setup`, or copy the folder that holds its {marker} to {target}."
        )
    return target


def _run(folder: Path, *command: str | Path) -> None:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode:
        last_line = (done.stderr or done.stdout).strip().rpartition("\n")[2]
        raise OSError(f"{Path(command[0]).name} failed ({last_line[:200]})")


def _wordnet_from_debian(folder: Path) -> None:
    # Package lists of our own need no root, and leave the system's as they are.
    (folder / "lists/partial").mkdir(parents=True)
    apt = ["apt-get", "-o", f"Dir::State::Lists={folder}/lists", "-o", f"Dir::Cache={folder}"]
    _run(folder, *apt, "update")
    _run(folder, *apt, "download", "wordnet-base", "wordnet-sense-index")
    for package in folder.glob("*.deb"):
        _run(folder, "dpkg-deb", "--extract", package, "unpacked")


def _wordnet_from_nltk(folder: Path) -> None:
    import nltk

    try:
        nltk.download("wordnet", str(folder), quiet=True, raise_on_error=True)
    except ValueError as error:
        raise OSError(f"NLTK's downloader failed ({error})") from error
    shutil.unpack_archive(folder / "corpora/wordnet.zip", folder / "corpora")


def _model_from_conda_forge(folder: Path) -> None:
    create = ["micromamba", "create", "--yes", "--no-deps", "--always-copy", "-p", f"{folder}/env"]
    channel = ["--override-channels", "-c", "conda-forge"]
    _run(folder, *create, *channel, f"spacy-model-{SPACY_MODEL}=3.8")


def _model_from_spacy(folder: Path) -> None:
    _run(folder, sys.executable, "-m", "spacy", "download", SPACY_MODEL, "--target", "model")
