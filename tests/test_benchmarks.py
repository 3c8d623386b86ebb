"""The benchmarks compare like with like, and kgzsl's fast paths equal the plain ones."""

import json

import pyoxigraph as ox
import pytest
import timm
import torch
from click.testing import CliRunner

import kgzsl
from benchmarks.__main__ import main
from benchmarks.measure import GB, Cost, run_python
from benchmarks.rows import beside
from benchmarks.sides import nltk_graph, timm_loop
from kgzsl.defaults import PAPERS_BACKBONE
from kgzsl.encoders.backbones import load_encoder
from kgzsl.encoders.batches import embed_at_once
from kgzsl.encoders.folding import fold_batch_norms


def test_a_process_is_measured():
    cost = run_python(["-c", "import time; time.sleep(0.3); print(len(b'x' * 10**8))"], 60, GB)
    assert cost.amount > 0.3
    assert cost.peak > 10**8
    assert cost.output == "100000000\n"


@pytest.mark.parametrize(
    ("code", "seconds", "failure"),
    [
        ("import time; time.sleep(60)", 0.2, "did not finish in 0.2 s"),
        ("import time; x = b'x' * 3 * 10**8; time.sleep(60)", 60, "did not fit in 0.2 GB"),
        ("1 / 0", 60, "failed: ZeroDivisionError: division by zero"),
    ],
)
def test_a_side_that_does_not_finish_gives_no_ratio(code, seconds, failure):
    line = beside("work", "size", run_python(["-c", code], seconds, 0.2 * GB), Cost(1, GB), 2)
    assert (line.baseline, line.kgzsl, line.result) == (failure, "1 s, 1.00 GB", "none")


def test_a_row_that_lacks_its_data_says_so_and_keeps_the_saved_results(tmp_path):
    saved = {"accuracy on cpu": {"hardware": "An abacus", "lines": [list("abcdef")]}}
    (results := tmp_path / "results.json").write_text(json.dumps(saved))

    def run(argument):
        return CliRunner(env={"KGZSL_TEST_DATA": None}).invoke(
            main, [argument, "--results", results]
        )

    assert "skipped: needs KGZSL_TEST_DATA" in run("accuracy").stdout
    shown = run("--show").stdout
    assert "| a | b | c | d | e | f |" in shown
    assert "GPU rows were not measured" in shown


def test_load_wordnet_stores_the_triples_that_nltk_gives(store, tmp_path):
    kgzsl.load_wordnet(store, root="carnivore.n.01", text=False)
    store.export(tmp_path / "ours.nt")
    ours = {
        quad
        for quad in ox.parse(path=tmp_path / "ours.nt")
        if "urn:kgzsl:graph" not in quad.subject.value
    }
    plain = nltk_graph.build("carnivore.n.01").serialize(format="nt")
    assert len(ours) > 3000
    assert ours == set(ox.parse(plain, ox.RdfFormat.N_TRIPLES))


def test_the_backbone_gives_the_plain_loops_features(photo):
    paths = [photo(f"{seed}.png", seed) for seed in range(3)]
    batch = embed_at_once(load_encoder(PAPERS_BACKBONE, torch.device("cpu")), paths)
    (plain,) = timm_loop._outputs(paths, "cpu", num_classes=0)
    assert (batch.features - plain).norm() < 0.05 * plain.norm()


@pytest.mark.parametrize(("name", "folds"), [("resnet18", True), ("test_efficientnet", False)])
def test_folding_keeps_a_models_outputs(name, folds):
    torch.manual_seed(0)
    model, x = timm.create_model(name), torch.randn(2, 3, 64, 64)
    with torch.no_grad():
        for parameter in model.parameters():
            parameter += torch.randn_like(parameter) / 20
        model(x)  # gives the norms their statistics
        before = model.eval()(x)
        model = fold_batch_norms(model, 64)
        assert (model(x) - before).norm() < 1e-4 * before.norm()
    assert any(isinstance(layer, torch.nn.BatchNorm2d) for layer in model.modules()) != folds
