"""No command overwrites a file that kgzsl did not write."""

import numpy as np
import pytest
from safetensors.numpy import save

import kgzsl
from kgzsl import KgzslError

WEIGHTS = save({"features": np.ones(2)})


@pytest.mark.parametrize("content", [b"my notes", WEIGHTS], ids=["text", "weights"])
def test_embed_spares_another_file(photo, tmp_path, content):
    photo("photos/cat/a.png")
    (output := tmp_path / "model.safetensors").write_bytes(content)
    with pytest.raises(KgzslError, match="no file of features that kgzsl wrote"):
        kgzsl.embed(tmp_path / "photos", output)
    assert output.read_bytes() == content


def test_embed_replaces_its_own_file_and_says_so(fruit, photo, tmp_path, caplog):
    photo("photos/cat/a.png")
    caplog.set_level("INFO", "kgzsl")
    for _ in range(2):
        kgzsl.embed(tmp_path / "photos", tmp_path / "f.safetensors", backbone="resnet50")
    assert caplog.text.count("Replacing the earlier") == 1
    with pytest.raises(KgzslError, match="lies in the store"):
        kgzsl.embed(tmp_path / "photos", next(fruit.path.glob("*/arrays/*")))


@pytest.mark.parametrize("name", ["plot.png", "plot.svg", "plot.PDF"])
def test_a_plot_replaces_only_a_plot(fruit, cli, tmp_path, name):
    command = ["analyze", "counts", "--plot", tmp_path / name]
    cli(fruit, *command)
    assert "Replacing the earlier plot" in cli(fruit, *command).stderr
    (tmp_path / name).write_text("my figure")
    assert "no plot that kgzsl wrote" in cli(fruit, *command, status=1).stderr
    assert (tmp_path / name).read_text() == "my figure"


def test_a_sheet_replaces_nothing(fruit, cli, tmp_path):
    (sheet := tmp_path / "sheet.csv").write_text("my grades")
    assert "Name a new file" in cli(fruit, "analyze", "sheet", "--output", sheet, status=1).stderr
    assert sheet.read_text() == "my grades"
