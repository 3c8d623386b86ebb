"""Run the tutorial's commands as its page gives them."""

import os
import re
import tarfile
from pathlib import Path

from tests.examples import follow


def test_the_tutorial_leads_from_a_published_taxonomy_to_a_corrected_answer(
    data, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("KGZSL_STORE", raising=False)
    # A stand-in for curl gives the published file, so that nothing is downloaded.
    with tarfile.open("download.tar.gz", "w:gz") as archive:
        archive.add(data / "vocabularies/inat2018-categories.json", "categories.json")
    Path("curl").write_text("#!/bin/sh\ncat download.tar.gz\n")
    Path("curl").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)

    load, _, before, check, _, _, after, diff, edits, _ = (said for _, said in follow("tutorial"))

    assert "120 classes" in load
    assert re.search(r"raccoon.jpg +Procyon lotor", before)
    assert re.search(r"cat.jpg +Felis \(\d+%\), perhaps the Felis silvestris", before)
    assert "Felis catus and Felis silvestris" in check
    assert "cat.jpg: domestic cat" in after
    assert re.search(r"domestic cat +1 +0% +100% +won 1 from wildcat", diff)
    assert "name: wildcat (was: Felis silvestris)" in edits
    assert "domestic cat" in Path("carnivores.html").read_text(encoding="utf-8")
