import json
from collections import Counter

import numpy as np
import pytest
import rdflib
import torch

import kgzsl
from kgzsl import KgzslError
from kgzsl._util.paths import PHOTOS
from kgzsl.classify.metrics import Evaluation
from kgzsl.model.scoring import true_ranks

KG = rdflib.Namespace("urn:kgzsl:vocab#")


def test_predict_takes_files_and_folders_and_prints_names(trained_master, cli, photo):
    one, folder = photo("one.jpg"), photo("more/deep/two.PNG", 1).parents[1]
    arguments = ["predict", one, folder, "--classes", "horse,sea horse,zebra", "--top", 2]
    first, second = json.loads(cli(trained_master, *arguments, "--format", "json").stdout)
    assert (first["image"], second["image"]) == (str(one), str(folder / "deep/two.PNG"))
    best, next_best = first["predictions"]
    assert list(best) == ["class", "label", "score", "probability"]
    assert best["score"] >= next_best["score"]
    table = cli(trained_master, *arguments).stdout
    assert best["label"] in table
    assert best["class"] not in table


def test_a_photos_scores_do_not_depend_on_its_neighbours(trained_master, photo):
    photos = [photo(f"{seed}.png", seed) for seed in range(3)]
    alone, among = (
        kgzsl.predict(trained_master, p, classes=["horse"])[0] for p in (photos[0], photos)
    )
    assert alone.guesses[0].score == pytest.approx(among.guesses[0].score, abs=0.02)


def test_a_kernels_contributions_add_up_to_the_score_and_heat_maps_to_the_contributions(
    trained_master, photo, cli
):
    arguments = [
        "predict",
        PHOTOS / "cat.jpg",
        "--classes",
        "Manx,okapi,ocelot",
        "--explain",
    ]
    (result,) = json.loads(cli(trained_master, *arguments, "--format", "json").stdout)
    reasons, (best, second, _) = result["explanation"], result["predictions"]
    parts = reasons["contributions"]
    assert parts
    assert sum(p["contribution"] for p in parts) + reasons["remainder"] == pytest.approx(
        best["score"], abs=1e-3
    )
    rival = reasons["runner_up"]
    lead = sum(p["contribution"] for p in rival["differences"]) + rival["remainder"]
    assert (rival["class"], lead) == (
        second["class"],
        pytest.approx(best["score"] - second["score"], abs=1e-3),
    )
    for part in parts:
        assert torch.tensor(part["heat"]).shape == (7, 7)
        assert torch.tensor(part["heat"]).mean() == pytest.approx(part["contribution"], abs=0.05)
    text = cli(trained_master, *arguments).stdout
    assert text.index("What made the score") < text.index("Known from the store")

    graph = rdflib.Graph().parse(data=cli(trained_master, *arguments, "--format", "turtle").stdout)
    (node,) = graph.subjects(rdflib.RDF.type, KG.Prediction)
    amounts = [graph.value(part, KG.amount).value for part in graph.objects(node, KG.contribution)]
    assert sum(amounts) + graph.value(node, KG.remainder).value == pytest.approx(
        best["score"], abs=1e-3
    )


def test_explaining_a_photo_needs_an_exact_learner(cats, photo):
    kgzsl.train(cats, "sgcn", epochs=1)
    with pytest.raises(KgzslError, match="kernel run"):
        kgzsl.predict(cats, photo("a.png"), explain=True)


def test_the_figures_of_an_evaluation():
    unseen, seen = {"a": Counter([1, 1, 1, 3]), "b": Counter([2])}, {"c": Counter([1, 6])}
    result = Evaluation(unseen, seen, 0.5, True, "split", [], 3, "never trained on")
    assert (result.unseen, result.seen) == (0.375, 0.5)
    assert result.harmonic == pytest.approx(2 * 0.375 * 0.5 / 0.875)
    assert result.accuracy == pytest.approx((0.75 + 0 + 0.5) / 3)
    assert result.hit_at == {1: 4 / 7, 2: 5 / 7, 5: 6 / 7}


def test_a_tie_counts_against_the_true_class():
    assert true_ranks(torch.zeros(1, 3), torch.tensor([0])).tolist() == [3]


def test_an_ancestor_is_no_mistake_in_hierarchical_accuracy(cats, tmp_path):
    run = kgzsl.train(cats, "kernel", unseen=["big cat", "liger"])
    arrays = run.arrays()
    big_cat = (
        arrays["mixtures"][run.unseen.index(cats.find("big cat").node)] @ arrays["classifiers"]
    )
    np.savez(tmp_path / "f.npz", features=[big_cat[:-1]] * 2, labels=["big cat", "liger"])
    result = kgzsl.evaluate(cats, tmp_path / "f.npz")
    assert (result.accuracy, result.hierarchical) == (0.5, 1)
