"""Progress bars, kgzsl's and its libraries', show on a terminal and stay out of logs and pipes."""

import io
import os
import subprocess
import sys
import time

import pytest

from kgzsl._util.progress import track

DOWNLOADS = """
import torch
from kgzsl.encoders.backbones import load_encoder
from kgzsl.encoders.hub import model_folder
from kgzsl.encoders.texts import embed_sentences

model_folder("timm/efficientnet_b0.ra_in1k")
load_encoder("resnet18.a1_in1k", torch.device("cpu"))
embed_sentences(["a cat"] * 99, "sentence-transformers/all-MiniLM-L6-v2", torch.device("cpu"))
"""


@pytest.mark.parametrize("is_terminal", [True, False])
def test_only_a_terminal_gets_a_bar(monkeypatch, is_terminal):
    monkeypatch.setattr(sys, "stderr", stream := io.StringIO())
    stream.isatty = lambda: is_terminal
    slow = (time.sleep(1.1 * (n == 1)) or n for n in range(4))
    assert list(track(slow, "Counting")) == [0, 1, 2, 3]
    assert "Counting" in stream.getvalue() if is_terminal else not stream.getvalue()


def test_downloading_and_loading_models_write_no_bar_to_a_pipe(tmp_path):
    empty = {"HF_HUB_CACHE": str(tmp_path / "hub"), "KGZSL_CACHE": str(tmp_path)}
    command = [sys.executable, "-c", DOWNLOADS]
    done = subprocess.run(command, env=os.environ | empty, capture_output=True)
    if b"Could not" in done.stderr:
        pytest.skip("huggingface.co cannot be reached")
    assert done.returncode == 0, done.stderr
    assert b"\r" not in done.stdout + done.stderr


def test_a_command_that_ran_a_model_ends_in_silence(shapes_master, photo):
    command = ["-m", "kgzsl", "--store", shapes_master.path, "predict", photo("a.png"), "--explain"]
    done = subprocess.run([sys.executable, *command], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
