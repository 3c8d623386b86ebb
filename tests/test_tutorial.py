"""Run the tutorial's commands as its page gives them."""

import json
import re
from pathlib import Path

from tests.examples import follow


def test_the_tutorial_leads_from_a_table_and_photos_to_a_report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("KGZSL_STORE", raising=False)

    said = {command.split()[1]: output for command, output in follow("tutorial")}

    assert list(said) == ["load", "train", "add", "explain", "predict", "evaluate", "report"]
    assert "7 seen and 6 unseen classes" in said["train"]
    assert "round sign" in said["explain"]
    assert "0.png: cycle-route sign" in said["predict"]
    photos, classes, accuracy, *_ = said["evaluate"].splitlines()[-1].split()
    assert (photos, classes) == ("9", "3")
    assert float(accuracy.rstrip("%")) >= 75
    page = Path("signs.html").read_text(encoding="utf-8")
    data = json.loads(re.search(r'id="data">(.*?)</script>', page)[1])
    assert (len(data["explanations"]), len(data["photos"])) == (3, 6)
    assert data["evaluation"]["photos"] == 30
