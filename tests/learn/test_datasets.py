"""Training and evaluating on users' own photos, features and taxonomies."""

import json
import os
import shutil
from unittest.mock import Mock

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import load_file, save_file
from scipy.io import savemat

import kgzsl
from kgzsl import KgzslError
from kgzsl.datasets import open_dataset
from kgzsl.encoders.timm_encoder import TimmEncoder

TINY_BACKBONE = "efficientnet_b0.ra_in1k"


def npz(path, features, labels, **more):
    np.savez(path / "data.npz", features=features, labels=labels, **more)
    return path / "data.npz"


def safetensors(path, features, labels, **metadata):
    classes, positions = np.unique(labels, return_inverse=True)
    tensors = {"features": torch.tensor(features), "labels": torch.tensor(positions)}
    save_file(tensors, path / "data.safetensors", {"classes": json.dumps([*classes]), **metadata})
    return path / "data.safetensors"


def xlsa(path, features, labels, unseen):
    """Every fourth seen photo is for testing. Like some copies, it lacks train_loc and val_loc."""
    classes, positions = np.unique(labels, return_inverse=True)
    rows, is_unseen = np.arange(len(labels)) + 1, np.isin(labels, unseen)
    splits = {
        "trainval_loc": rows[~is_unseen & (rows % 4 > 0)],
        "test_seen_loc": rows[~is_unseen & (rows % 4 == 0)],
        "test_unseen_loc": rows[is_unseen],
        "allclasses_names": classes.astype(object),
    }
    columns = {name: values[:, None] for name, values in splits.items()}
    savemat(path / "att_splits.mat", {**columns, "att": np.eye(len(classes))})
    savemat(path / "res101.mat", {"features": features.T, "labels": positions[:, None] + 1})
    return path / "res101.mat"


def assert_same(run, other):
    for name, array in run.arrays().items():
        np.testing.assert_allclose(array, other.arrays()[name], atol=1e-4)


@pytest.mark.parametrize("save", [npz, safetensors])
def test_files_of_features_train_and_evaluate(world, world_store, tmp_path, cli, save):
    file = save(tmp_path, *world.photos([*world.traits]))
    (tmp_path / "unseen.txt").write_text("\n".join(world.unseen))
    vectors = world.options()["vectors"]
    options = ["--features", file, "--unseen", tmp_path / "unseen.txt", "--vectors", vectors]
    cli(world_store, "train", *options)

    result = json.loads(cli(world_store, "evaluate", file, "--format", "json").stdout)
    assert (result["photos"], len(result["per_class"])) == (60, 5)
    assert result["accuracy"] > 0.95


def test_xlsa_files_bring_their_own_split(world, world_store, tmp_path):
    features, labels = world.photos([*world.traits])
    file = xlsa(tmp_path, features, labels, world.unseen)
    run = kgzsl.train(world_store, **world.options(features=file, unseen=None))

    result = kgzsl.evaluate(world_store, file, generalized=True)
    assert sorted(ref.label for ref in result.unseen_ranks) == sorted(world.unseen)
    assert result.photos == 5 * 12 + 15 * 3
    assert result.harmonic > 0.9
    trainval = np.arange(len(labels)) % 4 != 3
    same_rows = npz(tmp_path, features[trainval], labels[trainval])
    assert_same(run, kgzsl.train(world_store, **world.options(features=same_rows)))


def test_xlsa_files_made_from_real_photos(data, store, tmp_path):
    species = sorted((data / "photos/cub").iterdir())[::16][:6]
    for folder in species:
        (tmp_path / "birds" / folder.name).mkdir(parents=True)
        for photo in sorted(folder.iterdir())[:6]:
            shutil.copy(photo, tmp_path / "birds" / folder.name)
    kgzsl.embed(tmp_path / "birds", tmp_path / "birds.safetensors", backbone=TINY_BACKBONE)
    saved, names = load_file(tmp_path / "birds.safetensors"), np.array([f.name for f in species])
    file = xlsa(tmp_path, saved["features"].numpy(), names[saved["labels"]], names[4:])
    kgzsl.load_attributes(store, data / "attributes/CUB")

    run = kgzsl.train(store, "sync", features=file)

    result = kgzsl.evaluate(store, file, generalized=True)
    assert (len(run.seen), len(run.unseen), result.photos) == (4, 2, 12 + 6)
    assert result.seen > 0.5  # chance is a sixth


def test_xlsa_rows_that_are_in_both_parts_are_left_out(world, world_store, tmp_path, caplog):
    features, labels = world.photos([*world.traits])
    features[3] = features[0]  # a test photo of a seen class that is also a training photo
    file = xlsa(tmp_path, features, labels, world.unseen)
    kgzsl.train(world_store, "eszsl", **world.options(features=file, unseen=None))
    assert kgzsl.evaluate(world_store, file, generalized=True).photos == 5 * 12 + 15 * 3 - 1
    assert "learned from: 1" in caplog.text


def test_labels_may_be_a_row_or_a_column_but_no_grid(tmp_path):
    def names(shape):
        tensors = {"features": torch.ones(4, 3), "labels": torch.tensor([0, 0, 1, 1]).view(shape)}
        save_file(tensors, tmp_path / "f.safetensors", {"classes": '["a", "b"]'})
        data = open_dataset(tmp_path / "f.safetensors")
        return [name for _, batch in data.batches("ab", "train", "", None) for name in batch]

    assert names((1, 4)) == names((4, 1)) == ["a", "a", "b", "b"]
    with pytest.raises(KgzslError, match="one row of features for each label"):
        names((2, 2))


def test_unseen_rows_are_never_read(world, world_store, tmp_path):
    features, labels = world.photos([*world.seen, *world.unseen])
    features[np.isin(labels, world.unseen)] = np.nan
    run = kgzsl.train(world_store, **world.options(features=npz(tmp_path, features, labels)))

    assert_same(run, kgzsl.train(world_store, **world.options()))


def test_a_class_cannot_be_both_seen_and_unseen(world, taxonomy_store):
    with pytest.raises(KgzslError, match=f"{world.unseen[0]}.*cannot count as seen"):
        kgzsl.train(taxonomy_store, **world.options(seen=[*world.seen, world.unseen[0]]))
    assert all(graph.kind == "source" for graph in taxonomy_store.info())


def test_training_photos_cannot_test_the_seen_classes(world, world_store, tmp_path):
    file = npz(tmp_path, *world.photos([*world.traits]))
    kgzsl.train(world_store, **world.options(features=file))
    with pytest.raises(KgzslError, match="cannot test it"):
        kgzsl.evaluate(world_store, file, generalized=True)


@pytest.mark.parametrize("save", [npz, safetensors])
def test_another_backbones_features_are_refused(world, world_store, tmp_path, save):
    photos, refusal = world.photos([*world.traits]), "features of resnet50.a1_in1k, not of"
    file = save(tmp_path, *photos, backbone="resnet50.a1_in1k")
    with pytest.raises(KgzslError, match=refusal):
        kgzsl.train(world_store, **world.options(features=file, backbone="resnet50.tv_in1k"))

    kgzsl.train(world_store, **world.options(backbone="resnet50.tv_in1k"))
    with pytest.raises(KgzslError, match=refusal):
        kgzsl.evaluate(world_store, file)


def test_broken_features_are_refused(world, world_store, tmp_path):
    features, labels = world.photos([*world.traits])
    kgzsl.train(world_store, **world.options())
    with pytest.raises(KgzslError, match=r"have 20 columns.*takes 24"):
        kgzsl.evaluate(world_store, npz(tmp_path, features[:, :20], labels))
    with pytest.raises(KgzslError, match="239 labels"):
        kgzsl.evaluate(world_store, npz(tmp_path, features, labels[1:]))
    with pytest.raises(KgzslError, match="no pickled objects"):
        kgzsl.evaluate(world_store, npz(tmp_path, features, labels.astype(object)))

    features[[2, 14], 5] = np.nan  # in a seen class, and in an unseen one
    with pytest.raises(KgzslError, match=r"Row 3 .* NaN"):
        kgzsl.train(world_store, **world.options(features=npz(tmp_path, features, labels)))
    with pytest.raises(KgzslError, match=r"Row 15 .* NaN"):
        kgzsl.evaluate(world_store, npz(tmp_path, features, labels))


@pytest.fixture
def pictures(world, tmp_path):
    """Four pictures for each of three seen classes and an unseen one, in a colour for each."""
    colours = zip([*world.seen[:3], world.unseen[0]], ["red", "green", "blue", "tan"], strict=True)
    for name, colour in colours:
        (tmp_path / "pictures" / name).mkdir(parents=True)
        for number in range(4):
            picture = Image.new("RGB", (64, 64), colour)
            picture.paste("white", (0, 0, 12 + 4 * number, 20))
            picture.save(tmp_path / "pictures" / name / f"{number}.png")
    return tmp_path / "pictures"


def test_photos_train_without_the_unseen_folder(world, world_store, pictures, caplog):
    (pictures / world.unseen[0] / "broken.jpg").write_bytes(b"reading this would be reported")
    options = world.options(features=None, images=pictures, backbone=TINY_BACKBONE)
    run = kgzsl.train(world_store, **options)

    assert len(run.seen) == 3
    assert "broken.jpg" not in caplog.text
    predictions = kgzsl.predict(world_store, pictures / world.seen[1], classes=world.seen[:3])
    assert {prediction.label for prediction in predictions} == {world.seen[1]}
    result = kgzsl.evaluate(world_store, pictures)
    assert (result.photos, len(result.unreadable)) == (4, 1)
    assert "broken.jpg" in caplog.text


def test_embed_resumes_after_an_interruption(pictures, tmp_path, monkeypatch):
    def embed(name):
        kgzsl.embed(pictures, tmp_path / name, backbone=TINY_BACKBONE, device="cpu")
        return load_file(tmp_path / name)

    whole, batches, pixels = embed("whole.safetensors"), [], TimmEncoder._pixels

    def interrupting(self, images):
        batches.append(len(images))
        if len(batches) == 2:
            raise KeyboardInterrupt
        return pixels(self, images)

    monkeypatch.setattr(TimmEncoder, "_pixels", interrupting)
    with pytest.raises(KeyboardInterrupt):
        embed("resumed.safetensors")
    assert not (tmp_path / "resumed.safetensors").exists()

    torch.testing.assert_close(embed("resumed.safetensors"), whole)
    assert sum(batches) - batches[1] == 16  # no finished photo was read again
    assert not list(tmp_path.glob(".resumed*"))


def test_embed_passes_over_a_part_of_broken_photos_and_any_files_name(photo, tmp_path):
    photo(os.fsdecode(b"photos/b/caf\xe9.jpg"))
    (tmp_path / "photos/a").mkdir()
    for number in range(8):
        (tmp_path / f"photos/a/{number}.jpg").touch()

    result = kgzsl.embed(tmp_path / "photos", tmp_path / "f.safetensors", backbone=TINY_BACKBONE)

    saved = load_file(result.path)
    assert (result.photos, len(result.unreadable), len(saved["features"])) == (1, 8, 1)
    assert (saved["labels"].tolist(), bytes(saved["images"].tolist())) == ([1], b"b/caf\xe9.jpg\0")


def test_embed_resumes_after_a_full_disk_and_a_damaged_part(pictures, tmp_path, monkeypatch):
    def embed():
        return kgzsl.embed(pictures, tmp_path / "f.safetensors", backbone=TINY_BACKBONE)

    with monkeypatch.context() as patch, pytest.raises(KgzslError, match=r"No space.*resume"):
        patch.setattr(os, "fsync", Mock(side_effect=[None, OSError(28, "No space")]))
        embed()
    (part,) = tmp_path.glob(".f.safetensors.parts/*")
    part.write_bytes(b"")
    assert embed().photos == 16


@pytest.mark.parametrize("form", ["csv", "skos"])
def test_a_users_taxonomy_needs_no_wordnet(world, store, turtle, form):
    if form == "csv":
        kgzsl.load_taxonomy(store, world.folder / "taxonomy.csv")
    else:
        concepts = [
            f':{n} a skos:Concept ; skos:prefLabel "{n}" .' for n in [*world.parents, "beast"]
        ]
        links = [f":{name} skos:broader :{parent} ." for name, parent in world.parents.items()]
        kgzsl.load_rdf(store, turtle("\n".join([*concepts, *links])))

    run = kgzsl.train(store, **world.options())

    assert world.accuracy(run) > 0.9
    (explanation,) = kgzsl.explain(store, world.unseen[0])
    assert world.parents[world.unseen[0]] in explanation.text
