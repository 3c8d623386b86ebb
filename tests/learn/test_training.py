import re

import numpy as np
import pytest
import timm
import torch

import kgzsl
from kgzsl import KgzslError
from kgzsl.encoders.backbones import load_encoder
from kgzsl.encoders.batches import embed_at_once
from kgzsl.encoders.photos import open_photo
from kgzsl.encoders.timm_models import head_classifiers, pretrained_model
from kgzsl.learn.problem import Problem
from kgzsl.learn.vectors import VectorOptions


def imscs(store, name):
    run = kgzsl.Run(store)
    return [imsc.ref.label for imsc in run.imscs(store.find(name).node)]


def test_the_papers_run_learns_sensible_seen_classes(trained_master):
    run = kgzsl.Run(trained_master)
    assert (run.settings["model"], len(run.seen), len(run.unseen)) == ("kernel", 398, 3619)
    assert "zebra" in imscs(trained_master, "horse")
    assert imscs(trained_master, "dolphin")[0] == "killer whale"


def test_a_run_is_rdf_with_its_settings_versions_and_sources(trained_master):
    assert trained_master.query("""ASK { GRAPH ?run {
      ?run a kg:Run ; prov:wasDerivedFrom <urn:kgzsl:graph:wordnet> ; kg:arrays ?file ;
        kg:setting [ rdfs:label "seed" ; rdf:value 0 ] , [ rdfs:label "ridge" ] ;
        kg:version [ rdfs:label "torch" ] .
      wn:02374451-n kg:imsc [ kg:fromClass wn:02391049-n ; kg:weight ?weight ]
    } FILTER (0 < ?weight && ?weight <= 1) }""")


@pytest.mark.parametrize("options", [{"model": "kernel"}, {"model": "azsl-d", "epochs": 3}])
def test_the_same_seed_gives_the_same_run(cats, options):
    first, again, other = (
        kgzsl.train(cats, seed=seed, device="cpu", **options).arrays() for seed in (1, 1, 2)
    )
    assert all(np.array_equal(first[name], again[name]) for name in first)
    assert not all(np.array_equal(first[name], other[name]) for name in first)


def test_editing_the_rdf_changes_the_model(cats, turtle):
    for parent, expected in [("wn:02129604-n", "tiger"), ("wn:02123394-n", "Persian cat")]:
        kgzsl.load_rdf(cats, turtle(f':x rdfs:label "mystery" ; rdfs:subClassOf {parent} .'))
        kgzsl.train(cats, "kernel")
        assert imscs(cats, "mystery")[0] == expected


def test_removing_a_run_frees_its_arrays_and_keeps_the_others(cats):
    kgzsl.train(cats, "kernel", run="a")
    kgzsl.train(cats, "kernel", run="b", vectors="names")
    assert kgzsl.Run(cats).name == "b"
    cats.remove("b")
    kgzsl.load_wordnet(cats, root="feline")
    assert kgzsl.Run(cats).arrays()["classifiers"].shape == (13, 2049)
    assert len(list(kgzsl.Run(cats).store._state()[0].path.rglob("*.safetensors"))) == 1


def test_a_class_of_the_backbone_never_counts_as_unseen(cats):
    with pytest.raises(KgzslError, match=r"tiger .* cannot count as unseen"):
        kgzsl.train(cats, "kernel", unseen=["serval", "tiger"])
    run = kgzsl.train(cats, seen=["lion", "lynx", "cheetah"])
    assert cats.find("tiger").node not in run.classes


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--model", "kernal"], "Choose one of: .*kernel"),
        (["--backbone", "resnet50.tv_in1K"], "Try resnet50.tv_in1k"),
        (["--epochs", "3"], "blend has no setting 'epochs'"),
        (["--model", "azsl-d", "--set", "dropout=lots"], "does not suit dropout"),
        (["--model", "azsl-d", "--set", "dropout=1"], "dropout"),
        (["--device", "cuda:99"], "no GPU .* Use the device cpu"),
        (["--vectors", "glove.txt"], "no file 'glove.txt'"),
        (["--unseen", "missing.txt"], "Cannot read missing.txt"),
    ],
)
def test_bad_options_leave_the_store_as_it_was(cats_master, cli, arguments, message):
    before = cats_master.info()
    assert re.search(message, cli(cats_master, "train", *arguments, status=1).stderr)
    assert cats_master.info() == before


@pytest.mark.parametrize("header", ["", "3 2\n"], ids=["glove", "word2vec"])
def test_word_vectors_are_never_zero(store, turtle, tmp_path, header, caplog):
    kgzsl.load_rdf(
        store,
        turtle("""
        :big_cat rdfs:subClassOf :cat . :xyzzy rdfs:subClassOf :big_cat .
        :tiger rdfs:subClassOf :cat ; owl:sameAs wn:02129604-n .
        :lion_cat rdfs:subClassOf :cat ; owl:sameAs wn:02129165-n ."""),
    )
    (words := tmp_path / "words.txt").write_text(f"{header}cat 2 0\nbig 0 2\nTiger 0 -3\n")
    task = Problem(vectors=VectorOptions(words)).task(store)
    vectors = dict(
        zip(
            [ref.label for ref in task.hierarchy.classes],
            task.vectors(torch.arange(len(task.hierarchy.classes))).tolist(),
            strict=True,
        )
    )
    assert vectors["tiger"] == [0, -1]
    assert vectors["xyzzy"] == vectors["big cat"] == pytest.approx([0.7071, 0.7071], abs=1e-4)
    assert "lacks xyzzy" in caplog.text

    words.write_text("big 0 2\n")
    with pytest.raises(KgzslError, match=r"no vector for .*cat"):
        kgzsl.train(store, vectors=words)


@pytest.mark.parametrize(
    "name", ["resnet50.tv_in1k", "efficientnet_b0.ra_in1k", "convnext_tiny.fb_in1k"]
)
def test_features_times_classifiers_are_the_models_logits(name, photo):
    path, model = photo("a.png"), pretrained_model(name).eval()
    batch = embed_at_once(load_encoder(name, torch.device("cpu")), [path])
    rows = head_classifiers(name)
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
    with torch.no_grad():
        logits = model(transform(open_photo(path, 224))[None])[0]
    ours = rows[:, :-1] @ batch.features[0] + rows[:, -1]
    assert torch.corrcoef(torch.stack([ours, logits]))[0, 1] > 0.99


@pytest.mark.parametrize("setting", ["smoothing=-1", "smoothing=nan", "seed=abc", "store=x"])
def test_a_setting_that_makes_no_sense_is_refused(cats, cli, setting):
    name = setting.partition("=")[0]
    status = 1 if name == "smoothing" else 2
    assert name in cli(cats, "train", "--set", setting, status=status).stderr
